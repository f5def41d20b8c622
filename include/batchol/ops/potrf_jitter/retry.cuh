// Second attempts on the GPU: one launch, in which a block looks through many items and refactors those that failed.
#pragma once

#include <algorithm>
#include <cstdint>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/potrf/factor_slab.cuh>
#include <batchol/ops/potrf_jitter/shifts.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/select/choice.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The shape of slab that every GPU has the shared memory for.
inline constexpr int retry_warps = 2;
inline constexpr int retry_width = 32;

/// The block copies the lower triangle of A, with its diagonal shifted, to `l`.
template <Scalar T>
__device__ __forceinline__ void copy_shifted(Matrix<const T> a, Matrix<T> l, int n, Shift<Real<T>> shift) {
  const bool down = l.layout() == Layout::col_major;
  for (int line = warp_index(); line < n; line += warp_count()) {
    for (int along = (down ? line : 0) + lane_index(); along < (down ? n : line + 1); along += warp_size) {
      const int row = down ? along : line;
      const int col = down ? line : along;
      l(row, col) = row == col ? T(shift(real_part(a(row, col)))) : a(row, col);
    }
  }
}

template <Scalar T>
__global__ void __launch_bounds__(retry_warps* warp_size, Slab<T, retry_warps, retry_width>::resident_blocks)
    retry_failed(RetryProblem<T> problem, int items_per_block) {
  const std::int64_t first = std::int64_t{blockIdx.x} * items_per_block;
  const int items =
      first + items_per_block <= problem.count() ? items_per_block : static_cast<int>(problem.count() - first);
  for (int index = thread_index(); index < items; index += thread_count()) {
    problem.jitter.set(first + index, problem.order(first + index) < 0 ? quiet_nan : 0);
  }

  // Each warp finds the same next failure.
  for (int passed = 0; passed < items;) {
    const int found = first_index_where(items - passed, [&](int k) { return problem.info[first + passed + k] > 0; });
    if (found == 0) return;
    passed += found;
    const std::int64_t item = first + passed - 1;
    __syncthreads();
    const int n = problem.order(item);
    ShiftSequence<T> shifts(problem, item, n);
    while (problem.info[item] > 0 && shifts.advance()) {
      copy_shifted(problem.a[item], problem.l[item], n, shifts.current());
      __syncthreads();
      factor_in_slabs<Slab<T, retry_warps, retry_width>>(problem, item, n, true, arch::dynamic_shared<T>());
    }
    if (thread_index() == 0) problem.jitter.set(item, shifts.reported());
  }
}

/// Few blocks end soon when nothing has failed, and still fill the GPU when everything has.
template <Scalar T>
void launch_retries(const RetryProblem<T>& problem, const Device& device) {
  using Unit = Slab<T, retry_warps, retry_width>;
  const std::int64_t blocks = std::int64_t{device.multiprocessors} * Unit::resident_blocks;
  const auto items = static_cast<int>(std::min<std::int64_t>(ceil_div(problem.count(), blocks), 1024));
  launch_items<retry_failed<T>>("batchol::potrf_jitter/retry", problem,
                                {.threads = Unit::height, .shared_bytes = Unit::shared_bytes, .items_per_block = items},
                                items);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
