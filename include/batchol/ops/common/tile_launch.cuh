// How the kernels that are made of tile tasks divide a multiprocessor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <batchol/core/batch.hpp>
#include <batchol/ops/common/fits.cuh>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/product/register_tile.cuh>
#include <batchol/tile/tasks/plan.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The warps that fit a multiprocessor, if each has a tile of that many `Rows`. A thread has 128, 168 or 255 registers.
template <Scalar T, int Rows = tile_order>
inline constexpr int tile_warps = Rows == tile_order ? for_scalar<T>(16, 8, 8, 8) : for_scalar<T>(16, 16, 16, 12);

/// The tiles along a matrix of order `n`, or one more than a plan can have.
inline int tiles_along(std::int64_t n) {
  return static_cast<int>(std::clamp<std::int64_t>(ceil_div(n, tile_order), 1, TilePlan::largest_side + 1));
}

/// A launch with a block for each item, in whose `bytes` of shared memory up to `useful_warps` warps find work.
template <Scalar T, int Rows = tile_order>
struct TileLaunch {
  /// Whether `Function` can take the matrices of `a` and `l`.
  template <auto Function>
  [[nodiscard]] Verdict fits(const Device& device, const Batch<const T>& a, const Batch<const T>& l) const {
    constexpr std::int64_t largest = std::numeric_limits<int>::max();
    if (std::max({a.ld(), a.step(), l.ld(), l.step()}) > largest)
      return Verdict::no("the strides within a matrix must be at most", largest);
    if (const Verdict verdict = fits_device<Function>(device, bytes); !verdict) return verdict;
    if (tiles_along(l.rows()) > TilePlan::largest_side)
      return Verdict::no("its limit is n =", TilePlan::largest_side * tile_order);
    return Verdict::yes();
  }

  struct Shape {
    ItemGrid grid;
    /// The blocks that the GPU runs at once.
    int wave;
  };

  /// The fewer warps a block has, the less they wait for each other. So the blocks that can be resident divide the
  /// warps; but fewer blocks do, where that uses them much better, or gives each scheduler as many of a large block's.
  [[nodiscard]] Shape shape(std::int64_t count, const Device& device) const {
    constexpr int all = tile_warps<T, Rows>;
    const auto most = static_cast<int>(std::clamp<std::int64_t>(blocks_at_once(bytes, count, device), 1, all));
    const bool takes_most = all / most < 4 && 4 * (all % most) <= all;
    const int resident = takes_most ? most : all / ceil_div(all, most);
    const int warps = std::min(all / resident, useful_warps);
    return {{.threads = warps * warp_size, .shared_bytes = bytes}, resident * device.multiprocessors};
  }

  std::size_t bytes;
  int useful_warps;
};

/// Of a factorization with `side` tiles along it.
constexpr int useful_factor_warps(int side) { return std::min(TilePlan::tasks(side), TilePlan::slots(side) + 2); }

/// The elements from the block's item to the one that will take its place, a `wave` of blocks later; or 0.
template <Element E>
__device__ __forceinline__ std::ptrdiff_t upcoming_item(const Batch<E>& batch, int wave) {
  return std::int64_t{blockIdx.x} + wave < batch.count() ? wave * batch.stride() : 0;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
