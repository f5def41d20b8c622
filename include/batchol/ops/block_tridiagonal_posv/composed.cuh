// block_tridiagonal_posv for any shape: as a factorization and a solve, or by cyclic reduction round by round.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include <batchol/ops/block_tridiagonal/composed.cuh>
#include <batchol/ops/block_tridiagonal_posv/spec.hpp>
#include <batchol/ops/block_tridiagonal_potrf/candidates.cuh>
#include <batchol/ops/block_tridiagonal_potrs/candidates.cuh>
#include <batchol/select/steps.hpp>

namespace batchol {

template <Scalar T>
struct Kernel<BlockTridiagonalPosv, Composed, T> : detail::RunsAnything {
  /// Both steps decide here, so whatever either refuses is thrown before the first writes.
  static std::size_t scratch_bytes(const detail::TridiagonalProblem<T>& problem, const detail::Context& context) {
    return std::max(detail::step<BlockTridiagonalPotrf, T>(problem, context).scratch_bytes(),
                    detail::step<BlockTridiagonalPotrs, T>(problem, context).scratch_bytes());
  }

  static void launch(const detail::TridiagonalProblem<T>& problem, const detail::Context& context,
                     std::span<std::byte> scratch) {
    const detail::ProfilerRange range(label<BlockTridiagonalPosv, Composed>);
    detail::step<BlockTridiagonalPotrf, T>(problem, context, scratch).run();
    detail::step<BlockTridiagonalPotrs, T>(problem, context, scratch).run();
  }
};

template <Scalar T>
struct Kernel<BlockTridiagonalPosv, ComposedCyclic, T>
    : detail::RoundsKernel<BlockTridiagonalPosv, ComposedCyclic, T, detail::Stage::factor, detail::Stage::backward> {};

}  // namespace batchol
