// Promise 7: no hidden limit.
#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "contract/ranges.hpp"
#include "contract/trial.cuh"
#include "timing/workload.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

/// Why `choice` cannot run that shape; empty if it can.
template <Scalar T>
std::string obstacle(const Subject<T>& subject, std::string_view choice, const tools::Case& shape) {
  const Options any = {.uplo = shape.uplo, .workspace = Workspace::max, .choice = "auto"};
  const auto standing = subject.explain(tools::shapes_of<T>(shape, subject.signature), any).candidates;
  return std::ranges::find(standing, choice, &Explanation::Candidate::choice)->obstacle;
}

}  // namespace

TEST_CASE_TEMPLATE("every choice accepts its family's documented range, and past a limit refuses with the reason", T,
                   ALL_SCALARS) {
  const bool has_h100_memory = detail::current_device().shared_bytes == 227 << 10;
  for_each_subject<T>([&](const Subject<T>& subject) {
    const std::vector<Range> families = ranges_of(subject.name, subject.choices[0]);
    std::set<std::string_view> present = {Vendor::name};
    for (const std::string_view choice : subject.choices) {
      CAPTURE(choice);
      const auto range = std::ranges::find(families, *present.insert(detail::family_of(choice)).first, &Range::family);
      REQUIRE(range != families.end());
      const int largest = range->largest[detail::for_scalar<T>(0, 1, 2, 3)];
      if (!has_h100_memory && (range->needs_h100 || choice != range->family)) continue;
      for (int n = largest; n > 0; n = n > 50 ? n * 2 / 3 : n - 1) {
        for (const int many : {1, 1000}) {
          INFO("n = ", n, ", count = ", many);
          CHECK(obstacle(subject, choice, {.n = n, .nrhs = std::min(many, range->nrhs), .count = many}) == "");
        }
      }
      if (!range->is_limit) continue;
      const tools::Case too_large = {.n = largest + 1, .nrhs = 1};
      const std::string why = obstacle(subject, choice, too_large);
      CHECK(!why.empty());
      check_rejected("(" + why + "); these can: ", [&] {
        return subject.workspace_size[0](tools::shapes_of<T>(too_large, subject.signature), {.choice = choice});
      });
      if (largest == 0 || largest > (on_gpu ? 600 : 170)) continue;
      const Data<T> data(Size{largest, 1, 1});
      for (const Storages& storages : both_factor_triangles) Trial(subject, data, choice, storages).checked_result();
    }
    for (const Range& range : families) CHECK_MESSAGE(present.contains(range.family), range.family, " has gone");
  });
}

TEST_CASE_TEMPLATE("empty batches succeed with any choice, and items of order 0 give 0", T, ALL_SCALARS) {
  for_each_subject<T>([&](const Subject<T>& subject) {
    std::vector<std::string_view> choices(subject.choices.begin(), subject.choices.end());
    choices.push_back(Host::name);
    for (const std::string_view choice : choices) {
      CAPTURE(choice);
      const Data<T> no_rows(Size{0, 3, 2});
      Trial trial(subject, no_rows, choice);
      const Outcome<T> after = trial.result();
      if (subject.signature.info || subject.signature.rank != Use::none) CHECK(after.info == std::vector{0, 0, 0});
      if (subject.signature.reals != Reals::none && !subject.signature.weighted)
        CHECK(after.reals == std::vector<double>(3 * after.columns));
      CHECK_NOTHROW(
          trial.run(tools::shapes_of<T>({.n = 500, .nrhs = 2, .count = 0}, subject.signature), trial.options()));
    }
    if (!subject.has_rhs()) return;
    for_each_choice(subject, Data<T>(Size{5, 2, 0}), {}, [](Trial<T>& trial) { trial.checked_result(); });
  });
}
