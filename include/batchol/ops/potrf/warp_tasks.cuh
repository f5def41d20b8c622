// potrf as a graph of tasks: the warps of a block share a matrix's tiles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/tile_launch.cuh>
#include <batchol/ops/potrf/block_item.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/tasks/tiled_factor.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The code that reads stored columns back would cost the smaller orders registers, so they have a kernel without it.
template <Scalar T, bool Evicts>
__global__ void __launch_bounds__(tile_warps<T>* warp_size, 1)
    potrf_warp_tasks(PotrfPart<T> problem, int wave, const __grid_constant__ TilePlan plan) {
  using Store = TileSlots<T, Evicts>;
  const auto [a, l, n] = problem.item(blockIdx.x);
  if (reported_as_empty(problem, blockIdx.x, n)) return;
  T* const shared = arch::dynamic_shared<T>();
  const int stored = Evicts ? plan.stored() : 0;
  const TiledFactor<Store> factor(plan, a, n, {shared, plan.side(), stored},
                                  after_bytes(shared, Store::bytes(plan.side(), stored)));
  factor.factor_into(l, problem.info[blockIdx.x], problem.mixed ? 0 : upcoming_item(problem.a, wave),
                     problem.zero_other);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Potrf, WarpTasks, T> : NoScratch {
  static Verdict can_run(const detail::PotrfPart<T>& problem, const Device& device) {
    // Most blocks of a class have no item, and these are costly to start.
    if (problem.orders.is_class) return Verdict::no("it does not take a class of orders");
    const int side = detail::tiles_along(problem.l.rows());
    const int stored = stored_columns(side, device);
    if (stored > most_stored)
      return Verdict::no("its limit is n =", (side - stored + most_stored) * detail::tile_order);
    return tiles(side, stored).template fits<detail::potrf_warp_tasks<T, false>>(device, problem.a, problem.l);
  }

  static void launch(const detail::PotrfPart<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    constexpr Label name = label<Potrf, WarpTasks>;
    const int side = detail::tiles_along(problem.l.rows());
    const detail::TilePlan plan(side, stored_columns(side, device));
    const auto [grid, wave] = tiles(side, plan.stored()).shape(problem.count(), device);
    if (plan.stored() > 0)
      return detail::launch_items<detail::potrf_warp_tasks<T, true>>(name, problem, grid, wave, plan);
    detail::launch_items<detail::potrf_warp_tasks<T, false>>(name, problem, grid, wave, plan);
  }

 private:
  /// With more, `Tiled` is as fast.
  static constexpr int most_stored = 5;

  static detail::TileLaunch<T> tiles(int side, int stored) {
    using Store = detail::TileSlots<T>;
    return {Store::bytes(side, stored) + detail::TiledFactor<Store>::bytes(side), detail::useful_factor_warps(side)};
  }

  /// Those before the largest matrix that fits on chip. So an item's bits do not depend on the orders of the others.
  static int stored_columns(int side, const Device& device) {
    int stored = 0;
    while (stored < side - 1 && tiles(side - stored, 0).bytes > device.shared_bytes) ++stored;
    return stored;
  }
};

}  // namespace batchol
