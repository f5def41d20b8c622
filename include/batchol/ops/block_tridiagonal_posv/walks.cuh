// block_tridiagonal_posv in two walks along each system: one factors and substitutes forwards, and one goes back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/core/views.hpp>
#include <batchol/ops/block_tridiagonal/cta.cuh>
#include <batchol/ops/block_tridiagonal/tiny.cuh>
#include <batchol/ops/block_tridiagonal_posv/spec.hpp>

namespace batchol {

/// The first walk's results go to scratch, so that a system that fails keeps its right-hand sides.
template <detail::Walks Choice, Scalar T>
struct Kernel<BlockTridiagonalPosv, Choice, T> {
  using Problem = detail::TridiagonalProblem<T>;

  static Verdict can_run(const Problem& problem, const Device& device) {
    if (problem.b.cols() > detail::most_fused_columns)
      return Verdict::no("the most right-hand sides that it takes are", detail::most_fused_columns);
    return detail::FactorWalk<Choice, T>::fits(problem, device, problem.b.cols());
  }

  static std::size_t scratch_bytes(const Problem& problem, const Device& /*device*/) {
    return sizeof(T) + chunk(problem) * system_bytes(problem);
  }

  static void launch(const Problem& problem, const Device& device, std::span<std::byte> scratch) {
    constexpr Label name = label<BlockTridiagonalPosv, Choice>;
    problem.for_each_chunk(chunk(problem), [&](Problem part) {
      part.y = col_major(detail::aligned_in<T, sizeof(T)>(scratch.data()),
                         {.rows = part.b.rows(), .cols = part.b.cols(), .count = part.b.count()});
      part.forward = false;
      detail::FactorWalk<Choice, T>::launch(name, part, device, static_cast<int>(part.b.cols()));
      if (part.b.cols() > 0) detail::launch_solve_walk(name, part, device);
    });
  }

 private:
  static std::size_t system_bytes(const Problem& problem) {
    return sizeof(T) * problem.blocks * problem.b.rows() * std::max<std::int64_t>(problem.b.cols(), 1);
  }

  static std::int64_t chunk(const Problem& problem) {
    return detail::items_within(problem.scratch_budget, sizeof(T), system_bytes(problem), problem.count());
  }
};

}  // namespace batchol
