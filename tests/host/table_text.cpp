// The text of tuning tables.
#include <algorithm>
#include <clocale>
#include <locale>
#include <random>
#include <string>

#include <batchol/ops/potrf/spec.hpp>
#include <batchol/select/table_files.hpp>

#include "support/testing.hpp"
#include "tune/sheet.hpp"

using namespace batchol;
using namespace batchol::detail;
using namespace batchol::test;
using tools::Ranking;
using tools::Sheet;

namespace {

// Format 1, as released. Every later release must read this text.
const std::string sample = R"(format 1
operation potrf
scalar f32
arch sm_90
gpu A GPU
shared_bytes 232448
toolkit 13.0
sources 0123abcd
keys uplo:exact n:log:3 batch:log
# a comment
lower 8 128  tiny 4.5  lpanel:panel=8 1200
upper 64 1  cta 12.5
end
)";

const Provenance first_run = {"A GPU", 232448, "13.0", "0123abcd"};

const Sheet parsed_sample = {"potrf",
                             "f32",
                             90,
                             {{{0, 8, 128}, {{{"tiny", 4.5}, {"lpanel:panel=8", 1200}}, first_run}},
                              {{1, 64, 1}, {{{"cta", 12.5}}, first_run}}}};

// Format 2. Every later release must read this text too.
const std::string columns = R"(format 2
operation potrf
scalar f32
arch sm_90
keys uplo:exact n:log:3 batch:log
choices tiny cta lpanel:panel=8
gpu A GPU
shared_bytes 232448
toolkit 13.0
sources 0123abcd
upper 64 1  - 12.5 -
lower 8 128  4.5 - 1200
gpu Another
shared_bytes 1
toolkit 12.9
sources 4567
lower 9 1  102 100 50
lower 10 1  1 2 3 prefer lpanel:panel=8
end
)";

Sheet parse(const std::string& text) { return tools::sheet_of(parse_table(text, "t.table", Potrf::keys)); }

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

}  // namespace

TEST_CASE("a table loads the same however it was saved") {
  CHECK(parse(sample) == parsed_sample);
  CHECK(parse(replaced(sample, "\n", "\r\n")) == parsed_sample);
  CHECK(parse(replaced(sample, "\n", "\r")) == parsed_sample);
  CHECK(parse("\xEF\xBB\xBF" + sample) == parsed_sample);
  CHECK(parse(replaced(sample, " ", "\t ")) == parsed_sample);
  CHECK(parse(replaced(sample, "\n", " \n\n  ")) == parsed_sample);
  CHECK(parse(sample.substr(0, sample.size() - 1)) == parsed_sample);
  std::string upper = table_text(parsed_sample, Potrf::keys);
  std::ranges::transform(upper, upper.begin(), to_upper);
  CHECK(parse(upper) == parsed_sample);
}

TEST_CASE("format 2 ranks a row by its times, and keeps each row's provenance") {
  const Provenance second_run = {"Another", 1, "12.9", "4567"};
  Sheet expected = parsed_sample;
  expected.rows[{0, 9, 1}] = {{{"lpanel:panel=8", 50}, {"tiny", 102}, {"cta", 100}}, second_run};
  expected.rows[{0, 10, 1}] = {{{"lpanel:panel=8", 3}, {"tiny", 1}, {"cta", 2}}, second_run};
  CHECK(parse(columns) == expected);
  CHECK(parse("\xEF\xBB\xBF" + replaced(replaced(columns, "\n", " \r\n"), " ", "\t ")) == expected);

  const auto rejected = [](std::string_view from, std::string_view to, std::string_view cause) {
    check_rejected(cause, [&] { return parse(replaced(columns, from, to)); });
  };
  rejected("tiny cta", "tiny tiny", "t.table:6: tiny stands twice");
  rejected("gpu A GPU\n", "", "t.table:7: expected \"gpu <value>\"");
  rejected("- 12.5 -", "- 12.5", "t.table:11: expected a positive number for the time of lpanel:panel=8");
  rejected("- 12.5 -", "- 12.5 - 3", "t.table:11: expected the end of the line, found \"3\"");
  rejected("- 12.5 -", "- - -", "t.table:11: the row has no time");
  rejected("- 12.5 -", "- 12.5 - prefer tiny", "t.table:11: tiny is preferred twice, or has no time");
  rejected("lower 10 1", "upper 64 1", "t.table:18: a second row for uplo = upper");
}

TEST_CASE("a table of format 1 converts whole, even if its rows were reordered by hand") {
  const Sheet edited = parse(replaced(sample, "tiny 4.5", "tiny 4500"));
  CHECK(edited.rows.begin()->second.ranking[0].choice == "tiny");
  CHECK(parse(table_text(edited, Potrf::keys)) == edited);
}

TEST_CASE("a locale with a decimal comma changes nothing") {
  struct Comma : std::numpunct<char> {
   protected:
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
  const std::string plain = table_text(parsed_sample, Potrf::keys);
  const std::locale previous = std::locale::global(std::locale(std::locale::classic(), new Comma));
  std::setlocale(LC_ALL, "tr_TR.UTF-8");  // where it is installed; it also has its own idea of the letter I
  CHECK(parse(replaced(sample, "tiny", "TINY")) == parsed_sample);
  CHECK(table_text(parsed_sample, Potrf::keys) == plain);
  std::locale::global(previous);
}

TEST_CASE("a damaged table names its file, line and cause") {
  const auto rejected = [](std::string_view from, std::string_view to, std::string_view cause) {
    check_rejected(cause, [&] { return parse(replaced(sample, from, to)); });
  };
  rejected("format 1", "format 3", "t.table:1: format 3 is newer");
  rejected("scalar f32\n", "", "t.table:3: expected \"scalar <value>\", found \"arch sm_90\"");
  rejected("sm_90", "90", "t.table:4: expected an arch such as sm_90");
  rejected("n:log:3", "n:log", "t.table:9: expected uplo:exact n:log:3 batch:log");
  rejected("lower 8", "left 8", "t.table:11: expected uplo");
  rejected("lower 8", "lower 0", "t.table:11: expected a positive number for n, found \"0\"");
  for (const auto* time : {"4,5", "nan", "inf", "-1", "1e999", ""})
    rejected("4.5", time, "t.table:11: expected a positive number for the time of tiny");
  rejected("lpanel:panel=8", "tiny", "t.table:11: tiny stands twice");
  rejected("  cta 12.5", "", "t.table:12: expected a choice");
  rejected("upper 64 1", "lower 8 128", "t.table:12: a second row for uplo = lower, n = 8, batch = 128");
  rejected(".5\nend\n", "", "t.table:12: the table is cut short");
  rejected("end\n", "end\nmore\n", "t.table:14: \"more\" follows \"end\"");
  check_rejected("t.table:1: the table is cut short", [] { return parse(""); });
  check_rejected("larger than the limit", [] { return parse(std::string(max_table_bytes + 1, '\n')); });
  check_rejected("larger than the limit", [] { return read_table_file("/dev/zero", Potrf::keys); });
  check_rejected("missing.table cannot be opened", [] { return read_table_file("missing.table", Potrf::keys); });
}

TEST_CASE("random tables survive printing, and mutated text parses or is rejected") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto below = [&](std::size_t limit) { return static_cast<std::int64_t>(random() % limit); };
  int rejections = 0;
  for (int trial = 0; trial < 300; ++trial) {
    Sheet table = parsed_sample;
    table.rows.clear();
    for (auto rows = below(6); rows > 0; --rows) {
      auto& [ranking, provenance] = table.rows[{below(2), 1 + below(5000), 1 + below(1 << 30)}];
      provenance.sources = concat(below(3));
      ranking.clear();
      for (auto k = below(4); k >= 0; --k) {
        ranking.push_back({concat("kernel:field=", k), std::exp(std::uniform_real_distribution(-3.0, 20.0)(random))});
      }
    }
    std::string text = table_text(table, Potrf::keys);
    CAPTURE(text);
    CHECK(parse(text) == table);

    for (int mutation = 0; mutation < 5; ++mutation) {
      text.replace(below(text.size()), below(4), std::string(below(3), static_cast<char>(random())));
      try {
        const Sheet mutant = parse(text);
        CHECK(parse(table_text(mutant, Potrf::keys)) == mutant);
      } catch (const std::invalid_argument& error) {
        CHECK(std::string_view(error.what()).starts_with("batchol::table: t.table:"));
        ++rejections;
      }
    }
  }
  CHECK(rejections > 500);
}
