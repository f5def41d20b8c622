// How many fronts and warps the blocks of a walk get.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <batchol/ops/block_tridiagonal/walk.cuh>
#include <batchol/ops/common/cta_launch.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/runtime/launch_items.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The shared memory of a walk with one front. No GPU has that for large orders, whose sizes could overflow.
template <Scalar T>
std::size_t least_walk_bytes(const TridiagonalProblem<T>& problem, std::int64_t cols) {
  return Walk<T>::bytes(std::min(problem.order(), 4096), {.fronts = 1, .cols = static_cast<int>(cols)});
}

/// What each block of a kernel needs, and can use. `least_warps` overrules `most_warps`.
struct WalkNeeds {
  int cols;
  int least_warps = 1;
  int most_warps = 1;
  std::int64_t blocks_per_system = 1;
};

struct WalkPlan {
  WalkShape shape;
  ItemGrid grid;
};

/// A walk is long, so a second wave of blocks costs much. They get two fronts only if that keeps none of them waiting,
/// and divide a multiprocessor's warps as if all waves were equally full.
template <Scalar T>
WalkPlan plan_walk(const TridiagonalProblem<T>& problem, const Device& device, const WalkNeeds& needs) {
  // More warps than these add instructions, and hide no more waits.
  constexpr int busy_warps = std::min(cta_resident_warps<T>, 24);
  const std::int64_t blocks = ceil_div(problem.count() * needs.blocks_per_system, device.multiprocessors);
  const std::int64_t most = std::min<std::int64_t>(blocks, cta_resident_warps<T> / needs.least_warps);
  const auto bytes = [&](int fronts) { return Walk<T>::bytes(problem.order(), {fronts, needs.cols}); };
  const int fronts = blocks_that_fit(bytes(2), device) >= most ? 2 : 1;

  const std::int64_t waves = ceil_div(blocks, std::min(blocks_that_fit(bytes(fronts), device), most));
  const auto share = static_cast<int>(busy_warps / ceil_div(blocks, waves));
  const int warps = std::max(std::min(share, needs.most_warps), needs.least_warps);
  return {WalkShape{.fronts = fronts, .cols = needs.cols},
          ItemGrid{
              .threads = warps * warp_size, .shared_bytes = bytes(fronts), .blocks_per_item = needs.blocks_per_system}};
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
