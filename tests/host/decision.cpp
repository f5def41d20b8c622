// Selection, on an operation that is made up here: it must know nothing of potrf.
#include <array>
#include <cmath>
#include <ctime>
#include <limits>
#include <random>
#include <set>

#include <batchol/select/decision.hpp>

#include "cli/files.hpp"
#include "support/testing.hpp"
#include "tune/sheet.hpp"

using namespace batchol;
using namespace batchol::detail;
using namespace batchol::test;
using tools::Ranking;

namespace {

constexpr std::array<std::string_view, 2> sides = {"left", "right"};
constexpr std::array keys = {Key{.name = "side", .words = sides}, Key{.name = "m", .weight = 2}, Key{.name = "k"}};
constexpr std::array<std::string_view, 5> spellings = {"small", "wide:w=1", "wide:w=2", "any", "vendor"};
constexpr std::array<std::string_view, 2> last_resort = {"any", "vendor"};
constexpr OperationTraits traits = {"fold", "fold", "f32", keys, spellings, last_resort};

template <int Limit, std::size_t Scratch = 0>
constexpr Candidate<Cell> up_to = {[](const Cell& cell, const Context&) {
                                     return cell[1] <= Limit ? Verdict::yes() : Verdict::no("its limit is", Limit);
                                   },
                                   [](const Cell&, const Context&) { return Scratch; }, nullptr};

constexpr std::array kernels = {up_to<10>, up_to<100>, up_to<50>, up_to<1000>, up_to<2000, 64>};

std::string table_text(int arch, const std::map<Cell, Ranking>& rows) {
  tools::Sheet sheet = {"fold", "f32", arch};
  for (const auto& [cell, ranking] : rows) sheet.rows[cell].ranking = ranking;
  return tools::table_text(sheet, keys);
}

struct Ask {
  std::int64_t m = 1;
  int arch = 90;
  std::string_view pin = {};
  std::size_t preferred = 1000;
  std::optional<std::size_t> lent = {};
};

Explanation decide(const std::vector<std::string>& tables, const Ask& ask, std::string_view folder = {}) {
  std::vector<const char*> texts(tables.size());
  std::ranges::transform(tables, texts.begin(), &std::string::c_str);
  const Registry<Cell> registry{traits, kernels, TableSet(traits, folder, texts)};
  const Cell cell = {0, ask.m, 1};
  const Device device{.arch = ask.arch};
  return Decision(registry, cell, device, {cell, Pin(ask.pin, "choice"), false, ask.preferred, ask.lent}).explain();
}

}  // namespace

TEST_CASE("the first runnable choice of the row wins, then the last resort") {
  const std::vector tables = {
      table_text(90, {{{0, 8, 1}, {{"absent", 1}, {"small", 2}, {"wide:w=2", 3}, {"wide:w=1", 4}}}})};
  CHECK(decide(tables, {.m = 10}).choice == "small");
  CHECK(decide(tables, {.m = 11}).choice == "wide:w=2");
  CHECK(decide(tables, {.m = 5, .pin = "wide"}).choice == "wide:w=2");
  CHECK(decide(tables, {.m = 51, .pin = "wide"}).choice == "wide:w=1");
  CHECK(decide(tables, {.m = 101}).summary() == "fold f32, side = left, m = 101, k = 1: any (last resort)");
  CHECK(decide(tables, {.m = 1001}).choice == "vendor");
  CHECK(decide({}, {.m = 1}).choice == "any");
  check_rejected("\"native\" cannot run", [&] { return decide(tables, {.m = 1001, .pin = "native"}); });
  check_rejected("no choice can run", [&] { return decide(tables, {.m = 2001}); });

  CHECK(decide(tables, {.m = 11}).text() ==
        R"(fold f32, side = left, m = 11, k = 1: wide:w=2 (shipped fold.f32.sm_90.table, row side = left, m = 8, k = 1)
  scratch: 0 bytes
  small, 2 us in the table (its limit is 10)
* wide:w=2, 3 us in the table
  wide:w=1, 4 us in the table
  any
  vendor
)");
}

TEST_CASE("a kernel that has no time in the nearest row is judged by the nearest row that has one") {
  const std::vector tables = {table_text(90, {{{0, 1, 1}, {{"any", 1}, {"small", 2}}},
                                              {{0, 4, 1}, {{"small", 1}, {"wide:w=2", 2}, {"any", 3}}},
                                              {{0, 12, 1}, {{"any", 5}}},
                                              {{0, 30, 1}, {{"any", 9}, {"wide:w=1", 20}, {"wide:w=2", 30}}},
                                              {{1, 9, 1}, {{"vendor", 1}, {"any", 2}}}})};
  CHECK(decide(tables, {.m = 10})
            .summary()
            .ends_with("small (shipped fold.f32.sm_90.table, row side = left, m = 4, k = 1)"));
  CHECK(decide(tables, {.m = 12})
            .summary()
            .ends_with("any (shipped fold.f32.sm_90.table, row side = left, m = 12, k = 1)"));
  CHECK(decide(tables, {.m = 1}).choice == "any");
  CHECK(decide(tables, {.m = 10, .pin = "any"}).choice == "any");
  // The nearest row with either has only w=2, which loses where both have a time.
  CHECK(decide(tables, {.m = 9, .pin = "wide"}).choice == "wide:w=1");
  CHECK(decide(tables, {.m = 13, .pin = "wide"}).choice == "wide:w=1");
}

TEST_CASE("a table's rows may come in any order, at no cost") {
  std::string text = table_text(90, {{{0, 1, 1}, {{"any", 1}}}});
  std::string rows;
  for (int m = 200'000; m > 1; --m) rows += concat("left ", m, " 1 ", m, "\n");
  text.insert(text.find("left 1 1"), rows);
  const std::clock_t start = std::clock();
  CHECK(decide({text}, {.m = 77}).candidates[0].microseconds == 77);
  // Inserting each row in its place would take minutes.
  CHECK(std::clock() - start < 15 * CLOCKS_PER_SEC);
}

TEST_CASE("a choice that needs too much scratch is passed over, unless it is pinned") {
  const std::vector tables = {table_text(90, {{{0, 8, 1}, {{"vendor", 1}, {"small", 2}}}})};
  CHECK(decide(tables, {}).scratch_bytes == 64);
  CHECK(decide(tables, {.preferred = 63}).choice == "small");
  CHECK(decide(tables, {.lent = 63}).choice == "small");
  CHECK(decide(tables, {.lent = 64}).choice == "vendor");
  CHECK(decide(tables, {.pin = "vendor", .preferred = 0}).choice == "vendor");
  CHECK(decide(tables, {.m = 1500, .preferred = 0}).choice == "vendor");
  check_rejected("scratch has 63 bytes; expected at least 64",
                 [&] { return decide(tables, {.pin = "vendor", .lent = 63}); });
}

TEST_CASE("a table is borrowed from the nearest architecture at or below, then above") {
  const auto only = [](int arch, const char* choice) { return table_text(arch, {{{0, 8, 1}, {{choice, 1}}}}); };
  const std::vector tables = {only(100, "wide:w=2"), only(80, "small"), only(90, "wide:w=1")};
  CHECK(decide(tables, {.arch = 90}).choice == "wide:w=1");
  CHECK(decide(tables, {.arch = 89}).choice == "small");
  CHECK(decide(tables, {.arch = 75}).choice == "small");
  CHECK(decide(tables, {.arch = 120}).choice == "wide:w=2");
  CHECK(decide(tables, {.arch = 89}).reason.starts_with("borrowed from shipped fold.f32.sm_80.table"));

  const TemporaryFolder folder;
  tools::replace_file(folder.path() + "/FOLD.F32.SM_90.TABLE", only(90, "any"));
  tools::replace_file(folder.path() + "/fold.f32.sm_80.table.partial", "not a table");
  CHECK(decide(tables, {.arch = 90}, folder.path()).choice == "any");
  CHECK(decide(tables, {.arch = 80}, folder.path()).choice == "small");
  check_rejected("BATCHOL_TABLE_DIR is", [&] { return decide(tables, {}, folder.path() + "/missing"); });
  tools::replace_file(folder.path() + "/fold.f32.sm_86.table", tools::table_text({"fold", "f64", 86}, keys));
  check_rejected("holds fold for f64; expected fold for f32", [&] { return decide(tables, {}, folder.path()); });
}

TEST_CASE("a copy never hides the real table, and a table's name must give its architecture") {
  const TemporaryFolder folder;
  const auto save = [&](const std::string& name, const char* choice) {
    tools::replace_file(folder.path() + "/" + name, table_text(90, {{{0, 8, 1}, {{choice, 1}}}}));
  };
  save("fold.f32.old.table", "small");
  CHECK(decide({}, {}, folder.path()).choice == "small");
  save("fold.f32.sm_90 copy.table", "small");
  save("fold.f32.sm_90.old.table", "small");
  save("fold.f32.sm_90.table", "wide:w=2");
  CHECK(decide({}, {}, folder.path()).choice == "wide:w=2");
  save("fold.f32.sm_80.table", "small");
  check_rejected("sm_80.table holds a table for sm_90; expected sm_80", [&] { return decide({}, {}, folder.path()); });
}

TEST_CASE("the nearest row is the one that a full search finds") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto random_cell = [&] {
    const auto size = [&] { return std::llround(std::exp2(std::uniform_real_distribution(0.0, 12.0)(random))); };
    return Cell{static_cast<std::int64_t>(random() % 2), size(), size()};
  };
  const auto distance = [](const Cell& a, const Cell& b) {
    const auto apart = [&](int k) {
      return std::abs(std::log2(static_cast<double>(a[k]) / static_cast<double>(b[k])));
    };
    return a[0] == b[0] ? 2 * apart(1) + apart(2) : std::numeric_limits<double>::infinity();
  };
  std::set<Cell> cells;
  for (int rows = 0; rows < 200; rows += 5) {
    while (std::ssize(cells) < rows) cells.insert(random_cell());
    CellIndex index(keys);
    for (const Cell& row : cells) index.add(row);
    for (int query = 0; query < 30; ++query) {
      const Cell cell = random_cell();
      double least = std::numeric_limits<double>::infinity();
      for (const Cell& row : cells) least = std::min(least, distance(row, cell));
      const CellIndex::Nearest found = index.nearest(cell);
      REQUIRE(!found == std::isinf(least));
      if (!found) continue;
      CHECK(distance(*std::next(cells.begin(), found.index), cell) <= least + 1e-4);
      CHECK(found.distance == doctest::Approx(least).epsilon(1e-4));
    }
  }
}
