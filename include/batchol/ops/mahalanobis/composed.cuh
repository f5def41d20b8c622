// mahalanobis on the GPU: copy, trsm and reduce, for as many items at a time as the scratch holds.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/mahalanobis/spec.hpp>
#include <batchol/ops/reduce/cta.cuh>
#include <batchol/ops/trsm/candidates.cuh>
#include <batchol/runtime/range.hpp>
#include <batchol/select/steps.hpp>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
__global__ void copy_vectors(Distances<T> part) {
  for_each_in_grid(part.segments() * part.x.rows(), [&](std::int64_t element) { part.copy(element); });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Mahalanobis, Composed, T> : detail::RunsAnything {
  using Problem = detail::MahalanobisProblem<T>;

  static std::size_t scratch_bytes(const Problem& problem, const detail::Context& context) {
    if (problem.item_bytes() == 0) return 0;
    SolveProblem<T> solve = problem.solve(problem.part(0, chunk(problem), nullptr));
    solve.scratch_budget = std::max(problem.scratch_budget, copy_bytes(problem)) - copy_bytes(problem);
    return copy_bytes(problem) + detail::step<Trsm, T>(solve, native(context)).scratch_bytes();
  }

  static void launch(const Problem& problem, const detail::Context& context, std::span<std::byte> scratch) {
    constexpr Label name = label<Mahalanobis, Composed>;
    const detail::ProfilerRange range(name);
    T* const copies = detail::aligned_in<T, sizeof(T)>(scratch.data());

    for (std::int64_t first = 0; first < problem.x.count(); first += chunk(problem)) {
      const detail::Distances<T> part =
          problem.part(first, std::min(chunk(problem), problem.x.count() - first), copies);
      if (const std::int64_t elements = part.segments() * part.x.rows(); elements > 0) {
        batchol::launch<detail::copy_vectors<T>>(name, detail::grid_for(elements, problem.stream), part);
        SolveProblem<T> solve = problem.solve(part);
        solve.scratch_budget = scratch.size() - copy_bytes(problem);
        detail::step<Trsm, T>(solve, native(context), scratch.last(solve.scratch_budget)).run();
      }
      detail::ReductionPlan<detail::Distances<T>>({part, problem.stream}).launch(name, {});
    }
  }

 private:
  static detail::Context native(const detail::Context& context) {
    return {context, context.pinned, /*native_only=*/true};
  }

  static std::size_t copy_bytes(const Problem& problem) { return sizeof(T) + chunk(problem) * problem.item_bytes(); }

  static std::int64_t chunk(const Problem& problem) {
    if (problem.item_bytes() == 0) return problem.x.count();
    return detail::items_within(problem.scratch_budget, sizeof(T), problem.item_bytes(), problem.x.count());
  }
};

}  // namespace batchol
