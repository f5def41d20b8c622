// How the kernels that keep a panel in a block's shared memory divide a multiprocessor.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <batchol/ops/common/fits.cuh>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/layout/strip.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int cta_most_warps = 16;

/// The warps that should fit a multiprocessor, which leaves a thread 64, 80 or 128 registers. Left to itself the
/// compiler aims at 64 for every scalar, and spills.
template <Scalar T>
inline constexpr int cta_resident_warps = for_scalar<T>(32, 16, 24, 16);

/// The blocks that share a multiprocessor divide its warps, within what a matrix can use:
/// enough to keep up with the pivots, and at most one for each tile of a strip, with one for the head.
template <Scalar T>
ItemGrid cta_grid(std::int64_t rows, std::size_t shared_bytes, std::int64_t count, const Device& device) {
  const std::int64_t resident = blocks_at_once(shared_bytes, count, device);
  const std::int64_t share = cta_resident_warps<T> / resident;
  const std::int64_t tiles = ceil_div(rows, tile_height);
  const std::int64_t least = std::clamp<std::int64_t>(tiles - 2, 1, 4);
  const std::int64_t warps = std::clamp(share, least, std::min<std::int64_t>(tiles + 1, cta_most_warps));
  return {.threads = static_cast<int>(warps) * warp_size, .shared_bytes = shared_bytes};
}

/// The blocks of that grid that the GPU runs at once.
template <Scalar T>
std::int64_t cta_wave(const ItemGrid& grid, const Device& device) {
  const std::int64_t by_registers = cta_resident_warps<T> * warp_size / grid.threads;
  return std::min(blocks_that_fit(grid.shared_bytes, device), by_registers) * device.multiprocessors;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
