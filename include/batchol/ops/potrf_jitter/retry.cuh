// Retries in one launch, in which a block looks through many items and refactors those that failed.
#pragma once

#include <algorithm>
#include <cstdint>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/potrf/cta.cuh>
#include <batchol/ops/potrf/in_slabs.cuh>
#include <batchol/ops/potrf_jitter/shifted.cuh>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/select/choice.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// As `Cta` factors.
template <Scalar T>
struct RetryOnChip {
  static constexpr int most_threads = cta_resident_warps<T> * warp_size;
  static constexpr int resident_blocks = 1;

  __device__ __forceinline__ static void factor(const RetryProblem<T>& problem, std::int64_t item, int n,
                                                Shift<Real<T>> shift) {
    const Panel<T, true> triangle = triangle_at(arch::dynamic_shared<T>(), n);
    load_triangle(problem.a[item], n, triangle);
    __syncthreads();
    for (int k = thread_index(); k < n; k += thread_count()) triangle(k, k) = shift(real_part(triangle(k, k)));
    __syncthreads();
    factor_panel(triangle, round_up(n, strip_width), round_up(n, strip_width));
    store_triangle(problem.l[item], n, triangle);
    report_pivots(triangle, 0, n, problem.info[item]);
    __syncthreads();
  }

  static ItemGrid grid(const RetryProblem<T>& problem, const Device& device) { return cta_grid<T>(problem, device); }
  static std::int64_t wave(const ItemGrid& grid, const Device& device) { return cta_wave<T>(grid, device); }
};

/// As `Tiled` does, in a shape that every GPU has the shared memory for. It takes any order, and no scratch.
template <Scalar T>
struct RetryInSlabs {
  using Unit = Slab<T, 2, 32>;
  static constexpr int most_threads = Unit::height;
  static constexpr int resident_blocks = Unit::resident_blocks;

  __device__ __forceinline__ static void factor(const RetryProblem<T>& problem, std::int64_t item, int n,
                                                Shift<Real<T>> shift) {
    copy_shifted(problem.a[item], problem.l[item], n, shift, {warp_index(), warp_count()});
    __syncthreads();
    factor_in_slabs<Unit>(problem, item, n, true, arch::dynamic_shared<T>());
  }

  static ItemGrid grid(const RetryProblem<T>& /*problem*/, const Device& /*device*/) {
    return {.threads = Unit::height, .shared_bytes = Unit::shared_bytes};
  }
  static std::int64_t wave(const ItemGrid& /*grid*/, const Device& device) {
    return std::int64_t{device.multiprocessors} * resident_blocks;
  }
};

template <class Retry, class T>
concept BlockRetry = std::same_as<Retry, RetryOnChip<T>> || std::same_as<Retry, RetryInSlabs<T>>;

template <Scalar T, BlockRetry<T> Retry>
__global__ void __launch_bounds__(Retry::most_threads, Retry::resident_blocks)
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
    ShiftSequence<T> shifts(problem, n);
    while (problem.info[item] > 0 && shifts.advance([&] { return warp_largest_diagonal(problem.a[item], n); })) {
      Retry::factor(problem, item, n, shifts.current());
    }
    if (thread_index() == 0) problem.jitter.set(item, shifts.reported());
  }
}

/// Few blocks end soon when nothing has failed, and still fill the GPU when everything has.
template <Scalar T, BlockRetry<T> Retry>
void launch_retries(const RetryProblem<T>& problem, const Device& device) {
  ItemGrid grid = Retry::grid(problem, device);
  grid.items_per_block =
      static_cast<int>(std::min<std::int64_t>(ceil_div(problem.count(), Retry::wave(grid, device)), 1024));
  launch_items<retry_failed<T, Retry>>(retry_label, problem, grid, grid.items_per_block);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
