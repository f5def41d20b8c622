// The tuner, on a subject whose times are formulas.
#include <array>
#include <filesystem>
#include <map>
#include <set>
#include <stdexcept>

#include <batchol/ops/potrf/spec.hpp>

#include "support/standard_error.hpp"
#include "support/testing.hpp"
#include "tune/audit.hpp"
#include "tune/shapes.hpp"
#include "tune/tune.hpp"

using namespace batchol;
using namespace batchol::test;
using namespace batchol::tools;

namespace {

/// `linear` wins up to n = 309 and `flat` from there on. `cheat` is fastest and wrong, and runs only n = 10.
class Formulas final : public Subject {
 public:
  std::vector<Cell> cells = {{0, 10, 4}, {0, 100, 4}, {0, 1000, 4}};
  std::vector<Cell> prepared;
  std::vector<std::string_view> runs;
  std::size_t disturbed_run = 0, disturbed_cell = 0;
  std::size_t interrupt_after = 1000;

  [[nodiscard]] const detail::OperationTraits& traits() const override { return traits_; }
  [[nodiscard]] std::span<const char* const> shipped_tables() const override { return {}; }
  [[nodiscard]] std::string sources() const override { return "abc"; }
  [[nodiscard]] std::vector<Cell> grid() const override { return cells; }
  [[nodiscard]] bool within_grid_size(const Cell& cell) const override { return cell[1] > 10; }
  [[nodiscard]] double effort(const Cell& /*cell*/) const override { return 1; }
  [[nodiscard]] Explanation explain(const Cell& /*cell*/, const Device& /*device*/,
                                    std::string_view /*choice*/) const override {
    return {};
  }

  std::vector<std::string_view> prepare(const Cell& cell) override {
    if (prepared.size() == interrupt_after) throw std::runtime_error("interrupted");
    prepared.push_back(cell);
    return {choices.begin(), choices.begin() + (cell[1] == 10 ? 3 : 2)};
  }
  Run run(std::string_view choice) override {
    runs.push_back(choice);
    if (choice == "cheat") return {1};
    if (runs.size() == disturbed_run || (choice == "linear" && prepared.size() == disturbed_cell)) return {4000};
    return {choice == "linear" ? static_cast<double>(prepared.back()[1]) : 300};
  }
  [[nodiscard]] bool is_right() const override { return runs.back() != "cheat"; }

 private:
  static constexpr std::array<std::string_view, 3> choices = {"linear", "flat", "cheat"};
  detail::OperationTraits traits_ = {"potrf", "potrf", "f32", Potrf::keys, choices, {}};
};

struct Job {
  TemporaryFolder folder;
  Provenance provenance = {"gpu", 1, "13.0", "abc"};
  std::string path = folder.path() + "/potrf.f32.sm_90.table";

  /// Returns what was printed to standard error.
  std::string run(Formulas& subject, const std::vector<Cell>& shapes = {}) const {
    return standard_error_of(
        [&] { std::filesystem::remove(tune_table(subject, 90, provenance, shapes, folder.path(), {}).checkpoint); });
  }
  [[nodiscard]] Sheet table() const { return sheet_of(detail::read_table_file(path, Potrf::keys)); }
};

Ranking linear_by(double lead) { return {{"linear", 100}, {"flat", 100 * lead}}; }
Ranking flat_by(double lead) { return {{"flat", 100}, {"linear", 100 * lead}}; }

/// A table whose grid is the rows that it starts with.
struct Sketch {
  explicit Sketch(const std::map<Cell, Ranking>& rows) {
    for (const auto& [cell, ranking] : rows) table.rows[grid.emplace_back(cell)].ranking = ranking;
  }
  [[nodiscard]] Refinement refinement() const { return {table, Potrf::keys, grid}; }

  Sheet table;
  std::vector<Cell> grid;
};

}  // namespace

TEST_CASE("ties within 3% go to the earlier candidate") {
  CHECK(rank({{"a", 102}, {"b", 100}, {"c", 200}, {"d", 150}}) ==
        Ranking{{"a", 102}, {"b", 100}, {"d", 150}, {"c", 200}});
  CHECK(rank({{"a", 104}, {"b", 100}}) == Ranking{{"b", 100}, {"a", 104}});
}

TEST_CASE("close choices take turns") {
  Formulas subject;
  CHECK(CellTimer(subject).measure({0, 290, 1}) == Ranking{{"linear", 290}, {"flat", 300}});
  const std::vector<std::string_view> last(subject.runs.end() - 4, subject.runs.end());
  CHECK(last == std::vector<std::string_view>{"linear", "flat", "linear", "flat"});
}

TEST_CASE("a clear leader is not run again, but an audited pin always is") {
  Formulas subject;
  CellTimer(subject).measure({0, 100, 1});
  CHECK(subject.runs.size() == 4);
  CellTimer(subject).measure({0, 100, 1}, {"auto"});
  CHECK(std::ranges::count(subject.runs, "auto") > 2);
}

TEST_CASE("a choice that is far behind on a large order is not timed on larger ones") {
  const Job job;
  Formulas subject;
  subject.cells = {{0, 1100, 4}, {0, 1300, 4}, {0, 2000, 4}, {0, 4000, 4}, {0, 4000, 8}};
  job.run(subject);
  for (const Cell& cell : subject.cells) {
    CHECK(job.table().rows.at(cell).ranking.size() == (cell[1] > 1300 && cell[2] == 4 ? 1 : 2));
  }
}

TEST_CASE("between two rows, a choice is timed if it is near the best in either, or leads its family and is not far") {
  const Ranking below = {{"a:1", 100}, {"a:2", 150}, {"a:3", 170}, {"b:1", 390}, {"c", 410}, {"d", 500}};
  const Ranking above = {{"d", 100}, {"a:1", 110}, {"a:3", 170}, {"a:2", 200}};
  const Sketch sketch({{{0, 10, 4}, below}, {{0, 20, 4}, above}});
  const Prospects between({0, 15, 4}, Potrf::keys, sketch.table, Sheet::Row().provenance);
  for (const std::string_view choice : {"a:1", "a:2", "b:1", "d"}) CHECK_MESSAGE(between.has_hope(choice), choice);
  for (const std::string_view choice : {"a:3", "c"}) CHECK_FALSE_MESSAGE(between.has_hope(choice), choice);
  CHECK(Prospects({1, 15, 4}, Potrf::keys, sketch.table, Sheet::Row().provenance).has_hope("c"));
}

TEST_CASE("one disturbed run does not decide a cell") {
  for (std::size_t run = 2; run < 10; ++run) {
    Formulas subject;
    subject.disturbed_run = run;
    CHECK(CellTimer(subject).measure({0, 100, 1})[0] == Timing{"linear", 100});
  }
}

TEST_CASE("a time far above that of a larger shape is measured again") {
  const Job job;
  Formulas subject;
  subject.cells = {{0, 20, 4}, {0, 100, 4}};
  subject.disturbed_cell = 1;
  job.run(subject);
  CHECK(job.table().rows.at({0, 20, 4}).ranking == Ranking{{"linear", 20}, {"flat", 300}});
  CHECK(subject.prepared == std::vector<Cell>{{0, 20, 4}, {0, 100, 4}, {0, 20, 4}});
}

TEST_CASE("a tune bisects until a guess loses under 10%, and drops a wrong choice loudly") {
  const Job job;
  Formulas subject;
  CHECK(job.run(subject).find("WRONG RESULT: cheat for potrf f32, uplo = lower, n = 10") != std::string::npos);
  std::int64_t last_linear = 0;
  std::int64_t first_flat = 1000;
  for (const auto& [cell, row] : job.table().rows) {
    const Ranking& ranking = row.ranking;
    CHECK(std::ranges::count(ranking, "cheat", &Timing::choice) == 0);
    if (ranking[0].choice == "linear") last_linear = cell[1];
    if (ranking[0].choice == "flat") first_flat = std::min(first_flat, cell[1]);
  }
  CHECK(last_linear <= 309);
  CHECK(first_flat > 309);
  CHECK(10 * 300 < 11 * last_linear);
  CHECK(10 * first_flat < 11 * 300);
  CHECK(subject.prepared.size() < 10);
}

TEST_CASE("an order that is bisected is not a multiple of 8") {
  const Sketch sketch({{{0, 144, 1}, linear_by(2)}, {{0, 160, 1}, flat_by(2)}});
  CHECK(sketch.refinement().between_orders() == std::set<Cell>{{0, 151, 1}});
}

TEST_CASE("within 10%, only high stakes earn a row, at or beside the roundest order") {
  const auto between = [](std::int64_t low, std::int64_t high, double stakes) {
    const Sketch sketch({{{0, low, 1}, linear_by(stakes)}, {{0, high, 1}, flat_by(1.01)}});
    const std::set<Cell> cells = sketch.refinement().between_orders();
    return cells.empty() ? 0 : (*cells.begin())[1];
  };
  CHECK(between(225, 239, 1.1) == 0);
  CHECK(between(225, 239, 1.3) == 232);
  CHECK(between(232, 239, 1.3) == 233);
  CHECK(between(606, 640, 1.3) == 639);
  CHECK(between(606, 660, 1.3) == 640);
  CHECK(between(233, 239, 1.3) == 0);
  CHECK(between(232, 233, 1.3) == 0);
}

TEST_CASE("a choice that cannot run in the other row is no loss there") {
  CHECK(loss_of({{"tiny", 1}, {"flat", 2}, {"linear", 3}}, linear_by(1.5)) == 1.5);
}

TEST_CASE("less than a microsecond is no loss") {
  CHECK(loss_of({{"a", 1}}, {{"b", 3}, {"a", 3.9}}) == 1);
  CHECK(loss_of({{"a", 1}}, {{"b", 3}, {"a", 4.5}}) == 1.5);
}

TEST_CASE("the batch is bisected only where a wrong guess would cost") {
  const Sketch sketch({{{0, 100, 16}, flat_by(1.1)},
                       {{0, 100, 64}, linear_by(1.1)},
                       {{0, 100, 256}, flat_by(2)},
                       {{0, 100, 300}, linear_by(2)}});
  CHECK(sketch.refinement().between_batches() == std::set<Cell>{{0, 100, 128}});
}

TEST_CASE("an added row gets a partner on the nearest line that it would mislead") {
  std::map<Cell, Ranking> grid;
  for (const std::int64_t n : {768, 1024}) {
    for (const std::int64_t batch : {120, 128, 137, 150})
      grid[{0, n, batch}] = batch > 132 ? linear_by(1.4) : flat_by(1.4);
  }
  Sketch sketch(grid);
  CHECK(sketch.refinement().overshadowed().empty());
  sketch.table.rows[{0, 887, 137}].ranking = linear_by(1.4);
  CHECK(sketch.refinement().overshadowed() == std::set<Cell>{{0, 887, 128}});
  sketch.table.rows[{0, 887, 128}].ranking = flat_by(1.4);
  CHECK(sketch.refinement().overshadowed().empty());
}

TEST_CASE("added rows that share a line are bisected only if no other row lies between them") {
  Sketch sketch({{{0, 100, 64}, flat_by(2)}});
  sketch.table.rows[{0, 105, 1}].ranking = linear_by(2);
  sketch.table.rows[{0, 105, 4096}].ranking = flat_by(2);
  CHECK(sketch.refinement().between_batches().empty());
  sketch.table.rows[{0, 105, 4}].ranking = flat_by(2);
  CHECK(sketch.refinement().between_batches() == std::set<Cell>{{0, 105, 2}});
}

TEST_CASE("an interrupted tune leaves no table, and goes on where it stopped") {
  Job job;
  Formulas interrupted;
  interrupted.interrupt_after = 4;
  CHECK_THROWS_WITH(job.run(interrupted), "interrupted");
  CHECK(!std::filesystem::exists(job.path));

  Formulas resumed;
  SUBCASE("with the same kernels") {
    job.run(resumed);
    CHECK(resumed.prepared.size() + 4 == job.table().rows.size());
  }
  SUBCASE("but not with other kernels") {
    job.provenance.sources = "def";
    job.run(resumed);
    CHECK(resumed.prepared.size() == job.table().rows.size());
  }
}

TEST_CASE("a user's own shapes are added to the table that is there, whose rows keep their provenance") {
  Job job;
  Formulas whole;
  job.run(whole);
  Sheet expected = job.table();
  job.provenance = Provenance{"another gpu", 2, "14.0", "def"};
  expected.rows[{1, 60, 9}] = {{{"linear", 60}, {"flat", 300}}, job.provenance};

  Formulas own;
  job.run(own, parse_shape("N=60, batch=9,uplo=Upper", Potrf::keys));
  CHECK(own.prepared.size() == 1);
  CHECK(job.table() == expected);
}

TEST_CASE("shapes are checked") {
  CHECK(parse_shape("batch=2,n=3", Potrf::keys) == std::vector<Cell>{{0, 3, 2}, {1, 3, 2}});
  check_rejected("has no value for batch", [] { return parse_shape("n=3", Potrf::keys); });
  check_rejected("has a bad n, -3", [] { return parse_shape("n=-3,batch=1", Potrf::keys); });
  check_rejected("has a bad uplo, left", [] { return parse_shape("n=3,batch=1,uplo=left", Potrf::keys); });
  check_rejected("unknown key \"m\"", [] { return parse_shape("m=3", Potrf::keys); });
}

TEST_CASE("an audit compares the automatic call with the best pin, off the grid") {
  Formulas subject;
  CHECK(selection_losses(subject, {{0, 100, 1}, {0, 600, 1}}) == std::vector{3.0, 1.0});
  for (const Cell& cell : random_cells(subject, 50, 1)) {
    CHECK((cell[0] <= 1 && cell[1] > 10 && cell[1] <= 1000 && cell[2] <= 4));
  }
}
