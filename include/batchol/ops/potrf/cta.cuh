// potrf on chip: a block holds a matrix's whole triangle in shared memory, read once and written once.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/potrf/block_item.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/copy/other_triangle.cuh>
#include <batchol/tile/copy/triangle_copy.cuh>
#include <batchol/tile/factor/panel_factor.cuh>
#include <batchol/tile/factor/triangle_traffic.cuh>
#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/layout/strip.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int cta_most_warps = 16;

/// The warps that should fit a multiprocessor, which leaves a thread 64, 80 or 128 registers. Left to itself the
/// compiler aims at 64 for every scalar, and spills.
template <Scalar T>
inline constexpr int cta_resident_warps = for_scalar<T>(32, 16, 24, 16);

/// The block factors a matrix of order `n` > 0, which also stays in `triangle`. It does not end in a barrier.
template <Scalar T>
__device__ __forceinline__ void factor_on_chip(Matrix<const T> a, Matrix<T> l, int n, bool in_place,
                                               Panel<T, true> triangle, int& info) {
  const int size = round_up(n, strip_width);
  if constexpr (std::same_as<T, float>) {
    // It is short of instruction slots, not of time to wait in, and moving all at once takes fewer.
    load_triangle(a, n, triangle);
    __syncthreads();
    factor_panel(triangle, size, size);
    store_triangle(l, n, triangle);
  } else {
    const TriangleTraffic<T> traffic(a, l, n, in_place, triangle);
    __syncthreads();
    factor_strips(triangle, size, size, traffic);
    traffic.finish();
  }
  report_pivots(triangle, 0, n, info);
}

/// The same for one of a problem's items.
template <Scalar T>
__device__ __forceinline__ void factor_on_chip(const PotrfPart<T>& problem, std::int64_t index,
                                               const typename PotrfPart<T>::Item& item) {
  factor_on_chip(item.a, item.l, item.n, problem.in_place, triangle_at(arch::dynamic_shared<T>(), item.n),
                 problem.info[index]);
  if (problem.zero_other) clear_above_diagonal<warp_size>(problem.l[index], item.n, block_threads());
}

template <Scalar T>
__global__ void __launch_bounds__(cta_resident_warps<T>* warp_size, 1) potrf_cta(PotrfPart<T> problem) {
  const auto item = problem.item(blockIdx.x);
  if (!reported_as_empty(problem, blockIdx.x, item.n)) factor_on_chip(problem, blockIdx.x, item);
}

/// The blocks that share a multiprocessor divide its warps, within what a matrix can use:
/// enough to keep up with the pivots, and at most one for each tile of a strip, with one for the head.
template <Scalar T>
ItemGrid cta_grid(std::int64_t rows, std::size_t shared_bytes, std::int64_t count, const Device& device) {
  const std::int64_t resident =
      std::min(blocks_that_fit(shared_bytes, device), ceil_div(count, device.multiprocessors));
  const std::int64_t share = cta_resident_warps<T> / resident;
  const std::int64_t tiles = ceil_div(rows, tile_height);
  const std::int64_t least = std::clamp<std::int64_t>(tiles - 2, 1, 4);
  const std::int64_t warps = std::clamp(share, least, std::min<std::int64_t>(tiles + 1, cta_most_warps));
  return {.threads = static_cast<int>(warps) * warp_size, .shared_bytes = shared_bytes};
}

template <Scalar T>
ItemGrid cta_grid(const PotrfPart<T>& problem, const Device& device, std::size_t more_bytes = 0) {
  return cta_grid<T>(problem.l.rows(), triangle_bytes<T>(problem.l.rows()) + more_bytes, problem.count(), device);
}

/// The blocks of that grid that the GPU runs at once.
template <Scalar T>
std::int64_t cta_wave(const ItemGrid& grid, const Device& device) {
  const std::int64_t by_registers = cta_resident_warps<T> * warp_size / grid.threads;
  return std::min(blocks_that_fit(grid.shared_bytes, device), by_registers) * device.multiprocessors;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Potrf, Cta, T> : NoScratch {
  static Verdict can_run(const detail::PotrfPart<T>& problem, const Device& device) {
    return detail::fits_device<detail::potrf_cta<T>>(device, detail::triangle_bytes<T>(problem.l.rows()));
  }

  static void launch(const detail::PotrfPart<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    detail::launch_items<detail::potrf_cta<T>>(label<Potrf, Cta>, problem, detail::cta_grid(problem, device));
  }
};

}  // namespace batchol
