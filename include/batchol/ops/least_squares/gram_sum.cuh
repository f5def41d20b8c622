// The rows of X and Y stream past a Gram matrix in shared memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <batchol/ops/common/cta_launch.cuh>
#include <batchol/ops/least_squares/gram_check.cuh>
#include <batchol/ops/least_squares/spec.hpp>
#include <batchol/tile/copy/block_copy.cuh>
#include <batchol/tile/factor/gram.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// No GPU has the shared memory for a larger one, whose sizes could overflow.
template <Scalar T>
__host__ __device__ GramShape<T> gram_shape(const LeastSquaresProblem<T>& problem) {
  const auto capped = [](std::int64_t size) { return static_cast<int>(size < 4096 ? size : 4096); };
  return {capped(problem.w.rows()), capped(problem.w.cols()), gram_probes};
}

/// The blocks of `cta_most_warps` that a multiprocessor has the registers for.
template <Scalar T>
inline constexpr int resident_gram_blocks = sizeof(T) == 4 ? 2 : 1;

/// For a launch of that many `blocks`.
template <Scalar T>
int gram_threads(const GramShape<T>& shape, std::size_t shared_bytes, std::int64_t blocks, const Device& device) {
  const std::int64_t resident = blocks_at_once(shared_bytes, blocks, device);
  const std::int64_t share = resident_gram_blocks<T> * cta_most_warps / resident;
  const int most = std::min(shape.stage_height / strip_width, cta_most_warps);
  return warp_size * static_cast<int>(std::clamp<std::int64_t>(share, 1, most));
}

/// The block sums `m` rows of an item, from row `top` on, into the conjugate of their Gram matrix. One stage is filled
/// while the other is summed. It ends in a barrier.
template <Scalar T>
__device__ __forceinline__ void sum_rows(const Gram<T>& gram, const LeastSquaresProblem<T>& problem, unsigned own_item,
                                         std::int64_t top, int m) {
  constexpr int depth = GramShape<T>::depth;
  const GramShape<T>& shape = gram.shape();
  const auto stage_of = [&](int first) { return gram.stage(first / depth % 2); };
  const auto fetch = [&](int first) {
    // Complex products leave no registers for what follows from these, and a spilled one would come back from L2.
    const unsigned item = ComplexScalar<T> ? arch::keep(own_item) : own_item;
    const Team block = {ComplexScalar<T> ? arch::keep(thread_index()) : thread_index(), thread_count()};
    const Strided<const T> x = strided(problem.x[item]).transposed();
    const Strided<const T> y = strided(problem.y[item]).transposed();
    const int rows = min(m - first, depth);
    // Only the last stage has too few rows.
#pragma unroll 1
    for (int k = rows; k < GramShape<T>::summed(rows); ++k) {
      for (int row = thread_index(); row < shape.stage_height; row += thread_count()) stage_of(first)(row, k) = T(0);
    }
    fetch_blocks(x.from_col(top + first), shape.n, rows, stage_of(first), block);
    // The last warp has the fewest tiles to sum.
    const Team y_team = shape.cols > strip_width ? block : Team{block.rank + warp_size - block.size, warp_size};
    if (y_team.rank >= 0)
      fetch_blocks(y.from_col(top + first), shape.cols, rows, stage_of(first).from_row(shape.width), y_team);
    arch::commit_copies();
  };

  fetch(0);
  gram.clear();
#pragma unroll 1
  for (int first = 0; first == 0 || first < m; first += depth) {
    arch::wait_for_copies<0>();
    __syncthreads();
    if (first + depth < m) fetch(first + depth);
    gram.add(stage_of(first), min(m - first, depth));
  }
  __syncthreads();
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
