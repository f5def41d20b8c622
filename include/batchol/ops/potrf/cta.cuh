// potrf on chip: a block holds a matrix's whole triangle in shared memory, read once and written once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/async_copy.cuh>
#include <batchol/arch/shared_memory.cuh>
#include <batchol/device/panel.cuh>
#include <batchol/device/panel_factor.cuh>
#include <batchol/device/strip.cuh>
#include <batchol/device/tile_copy.cuh>
#include <batchol/ops/potrf/launch_items.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/select/fits.cuh>

namespace batchol {
namespace detail::inline BATCHOL_DETAIL_BUILD {

inline constexpr int cta_most_warps = 16;

/// The warps that should fit a multiprocessor, which leaves a thread 64, 80 or 128 registers. Left to itself the
/// compiler aims at 64 for every scalar, and spills.
template <Scalar T>
inline constexpr int cta_resident_warps = for_scalar<T>(32, 16, 24, 16);

template <Scalar T>
__global__ void __launch_bounds__(cta_resident_warps<T>* warp_size, 1) potrf_cta(Batch<T> a, int* info) {
  const int n = static_cast<int>(a.rows());
  const int size = round_up(n, strip_width);
  const TileCopy<T> matrix(a[blockIdx.x], n);
  const Panel<T, true> triangle(arch::dynamic_shared<T>(), size, size);
  const auto for_each_tile = [&](auto visit) {
    for (int col = warp_index() * strip_width; col < n; col += warp_count() * strip_width) {
#pragma unroll 1
      for (int row = col; row < n; row += tile_height) visit(row, col, triangle.strip(col).from_row(row));
    }
  };

  for_each_tile([&](int row, int col, Strip<T> tile) { matrix.template fetch<tile_height>(row, col, tile); });
  arch::commit_copies();
  arch::wait_for_copies<0>();
  __syncthreads();

  factor_panel(triangle, size, size);

  for_each_tile([&](int row, int col, Strip<T> tile) { matrix.template store<tile_height>(row, col, tile); });
  report_pivots(triangle, 0, n, info[blockIdx.x]);
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

template <Scalar T>
struct Kernel<Potrf, Cta, T> : NoScratch {
  static Verdict can_run(const PotrfProblem<T>& problem, const Device& device) {
    return detail::fits_device<detail::potrf_cta<T>>(device, shared_bytes(problem));
  }

  static void launch(const PotrfProblem<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    detail::launch_items<detail::potrf_cta<T>>(
        label<Potrf, Cta>, problem,
        {.threads = warps(problem, device) * detail::warp_size, .shared_bytes = shared_bytes(problem)});
  }

 private:
  static std::size_t shared_bytes(const PotrfProblem<T>& problem) {
    const auto size = static_cast<std::size_t>(detail::round_up(problem.a.rows(), detail::strip_width));
    return detail::Panel<T, true>::bytes(size, size);
  }

  /// The blocks that share a multiprocessor divide its warps, within what a matrix can use:
  /// enough to keep up with the pivots, and at most one for each tile of a strip, with one for the head.
  static int warps(const PotrfProblem<T>& problem, const Device& device) {
    const std::int64_t resident = std::min(static_cast<std::int64_t>(device.shared_bytes / shared_bytes(problem)),
                                           detail::ceil_div(problem.a.count(), device.multiprocessors));
    const std::int64_t share = detail::cta_resident_warps<T> / resident;
    const std::int64_t tiles = detail::ceil_div(problem.a.rows(), detail::tile_height);
    const std::int64_t least = std::clamp<std::int64_t>(tiles - 2, 1, 4);
    return static_cast<int>(std::clamp(share, least, std::min<std::int64_t>(tiles + 1, detail::cta_most_warps)));
  }
};

}  // namespace batchol
