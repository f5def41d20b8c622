// potrf on chip: a block holds a matrix's whole triangle in shared memory, read once and written once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/async_copy.cuh>
#include <batchol/arch/shared_memory.cuh>
#include <batchol/device/other_triangle.cuh>
#include <batchol/device/panel.cuh>
#include <batchol/device/panel_factor.cuh>
#include <batchol/device/strip.cuh>
#include <batchol/device/tile_copy.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/select/fits.cuh>

namespace batchol {
namespace detail::inline BATCHOL_DETAIL_BUILD {

inline constexpr int cta_most_warps = 16;

/// The warps that should fit a multiprocessor, which leaves a thread 64, 80 or 128 registers. Left to itself the
/// compiler aims at 64 for every scalar, and spills.
template <Scalar T>
inline constexpr int cta_resident_warps = for_scalar<T>(32, 16, 24, 16);

/// Brings strips in a few steps before the factorization needs them, and takes each away when it is finished, so that
/// memory is busy while the block waits for pivots.
///
/// `float` is short of instruction slots, not of time to wait in, so it moves all at once, which takes fewer. And the
/// registers cannot keep two matrices at hand, so one that is not `l` is loaded at once.
template <Scalar T>
class TriangleTraffic {
 public:
  /// The block starts to load `a`. After a barrier, its first strip is there.
  __device__ __forceinline__ TriangleTraffic(Matrix<const T> a, Matrix<T> l, int n, bool in_place,
                                             Panel<T, true> triangle)
      : triangle_(triangle), l_(l, n), fetch_end_(streams && in_place ? n : 0) {
    const TileCopy<const T> source(a, n);
    if (fetch_end_ == 0) {
      for_each_own_strip([&](int col) { fetch(source, col, {0, 1}); });
      arch::commit_copies();
      arch::wait_for_copies<0>();
      return;
    }
    const Team warps = block_warps();
#pragma unroll 1
    for (int col = 0; col < lead; col += strip_width) {
      fetch(source, col, warps);
      if (col != strip_width) arch::commit_copies();  // the second step needs two strips
    }
    arch::wait_for_copies<pending>();
  }

  __device__ __forceinline__ void move(int col, Team helpers) const {
    if (!streams) return;
    if (col + lead < fetch_end_) fetch(l_, col + lead, helpers);
    if (col > 0) store(col - strip_width, helpers);
  }

  __device__ __forceinline__ void await() const {
    if (!streams) return;
    arch::commit_copies();
    arch::wait_for_copies<pending>();
  }

  /// The block stores what is left of a factored triangle.
  __device__ __forceinline__ void finish() const {
    if constexpr (streams) {
      store((l_.rows() - 1) & -strip_width, block_warps());
    } else {
#pragma unroll 1
      for (int col = thread_index(); col < l_.rows(); col += thread_count()) set_root(triangle_, col);
      __syncthreads();
      for_each_own_strip([&](int col) { store(col, {0, 1}); });
    }
  }

 private:
  static constexpr bool streams = sizeof(T) > sizeof(float);
  static constexpr int lead = 4 * strip_width;
  /// A step needs its own strip and the next, so copies have this many more steps to arrive.
  static constexpr int pending = lead / strip_width - 2;

  template <class Visit>
  __device__ __forceinline__ void for_each_own_strip(Visit visit) const {
    for (int col = warp_index() * strip_width; col < l_.rows(); col += warp_count() * strip_width) visit(col);
  }

  __device__ __forceinline__ void store(int col, Team warps) const {
    if (streams) {
      if (warps.rank == 0 && lane_index() < strip_width) set_root(triangle_, col + lane_index());
      __syncwarp();
    }
    for_each_tile(col, warps, [&](int row, Strip<T> tile) { l_.template store<tile_height>(row, col, tile); });
  }

  template <Element E>
  __device__ __forceinline__ void fetch(const TileCopy<E>& source, int col, Team warps) const {
    for_each_tile(col, warps, [&](int row, Strip<T> tile) { source.template fetch<tile_height>(row, col, tile); });
  }

  template <class Visit>
  __device__ __forceinline__ void for_each_tile(int col, Team warps, Visit visit) const {
#pragma unroll 1
    for (int row = col + warps.rank * tile_height; row < l_.rows(); row += warps.size * tile_height) {
      visit(row, triangle_.strip(col).from_row(row));
    }
  }

  Panel<T, true> triangle_;
  TileCopy<T> l_;
  int fetch_end_;
};

template <Scalar T>
__global__ void __launch_bounds__(cta_resident_warps<T>* warp_size, 1) potrf_cta(PotrfProblem<T> problem) {
  const auto [a, l, n] = problem.item(blockIdx.x);
  if (reported_as_empty(n, problem.info[blockIdx.x])) return;
  const int size = round_up(n, strip_width);
  const Panel<T, true> triangle(arch::dynamic_shared<T>(), size, size);
  const TriangleTraffic<T> traffic(a, l, n, problem.in_place, triangle);
  __syncthreads();

  factor_strips(triangle, size, size, traffic);

  traffic.finish();
  report_pivots(triangle, 0, n, problem.info[blockIdx.x]);
  if (problem.zero_other) clear_above_diagonal<warp_size>(problem.l[blockIdx.x], n, block_threads());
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
    constexpr std::size_t reserved = 1024;  // by CUDA, for each block
    const std::int64_t resident =
        std::min(static_cast<std::int64_t>((device.shared_bytes + reserved) / (shared_bytes(problem) + reserved)),
                 detail::ceil_div(problem.a.count(), device.multiprocessors));
    const std::int64_t share = detail::cta_resident_warps<T> / resident;
    const std::int64_t tiles = detail::ceil_div(problem.a.rows(), detail::tile_height);
    const std::int64_t least = std::clamp<std::int64_t>(tiles - 2, 1, 4);
    return static_cast<int>(std::clamp(share, least, std::min<std::int64_t>(tiles + 1, detail::cta_most_warps)));
  }
};

}  // namespace batchol
