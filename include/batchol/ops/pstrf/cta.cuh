// pstrf with a block for each matrix, whose triangle stays in shared memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/order_sizes.hpp>
#include <batchol/ops/pstrf/steps.cuh>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/copy/block_copy.cuh>
#include <batchol/tile/product/outer_products.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// It takes the pivots of two strips, and then updates the rest on the tensor cores. The pivots lie behind the
/// triangle.
template <Scalar T, int Threads>
__global__ void __launch_bounds__(Threads) pstrf_cta(PivotedProblem<T> problem) {
  constexpr int width = 2 * strip_width;
  const int n = problem.a.order(blockIdx.x);
  if (n <= 0) {
    if (thread_index() == 0) problem.rank[blockIdx.x] = n;
    return;
  }
  const Panel<T, true> a = triangle_at(arch::dynamic_shared<T>(), n);
  int* const pivots = arch::dynamic_shared<int>() + static_cast<unsigned>(triangle_bytes<T>(n) / sizeof(int));
  fetch_blocks(strided(problem.a[blockIdx.x]), n, n, a, block_threads());
  for (int k = thread_index(); k < n; k += Threads) pivots[k] = k;
  await_block_copies();

  int rank = n;
#pragma unroll 1
  for (int col = 0;; col += width) {
    const int end = problem.panel_end(col, width, n);
    rank = take_pivots<Threads>(problem, a, n, {col, end}, pivots);
    if (rank < n || end == n) break;
    const int rest = round_up(n, strip_width) - end;
    add_outer_products<-1>(a.trailing(end), rest,
                           StripMatrix<RowsBelow<Panel<T, true>>>{a.trailing(col).below(width), rest, width, col == 0});
    __syncthreads();
  }

  for (int row = rank + thread_index(); rank >= 0 && row < n; row += Threads) {
    for (int col = rank; col <= row; ++col) a(row, col) = T(0);
  }
  __syncthreads();
  store_blocks(strided(problem.a[blockIdx.x]), n, n, a, block_threads());
  for (int k = thread_index(); k < n; k += Threads) problem.pivots_of(blockIdx.x)[k] = pivots[k];
  if (thread_index() == 0) problem.rank[blockIdx.x] = rank;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Pstrf, Cta, T> : NoScratch {
  static Verdict can_run(const detail::PivotedProblem<T>& problem, const Device& device) {
    return with_threads(problem, [&]<int Threads>() {
      return detail::fits_device<detail::pstrf_cta<T, Threads>>(device, shared_bytes(problem));
    });
  }

  static void launch(const detail::PivotedProblem<T>& problem, const Device& /*device*/,
                     std::span<std::byte> /*scratch*/) {
    with_threads(problem, [&]<int Threads>() {
      detail::launch_items<detail::pstrf_cta<T, Threads>>(label<Pstrf, Cta>, problem,
                                                          {.threads = Threads, .shared_bytes = shared_bytes(problem)});
    });
  }

 private:
  static std::size_t shared_bytes(const detail::PivotedProblem<T>& problem) {
    return detail::triangle_bytes<T>(problem.a.rows()) + sizeof(int) * problem.a.rows();
  }

  /// Each warp repeats a step's overhead, so there are only as many as keep a multiprocessor busy.
  template <class Visit>
  static auto with_threads(const detail::PivotedProblem<T>& problem, Visit visit) {
    constexpr std::size_t bytes_per_thread = 640;
    // The search of more threads would take shared memory from the largest triangles in `double`.
    using Counts = detail::OrderSizes<32, 64, 128, sizeof(Real<T>) == 4 ? 256 : 128>;
    return Counts::with_least(shared_bytes(problem) / bytes_per_thread, visit);
  }
};

}  // namespace batchol
