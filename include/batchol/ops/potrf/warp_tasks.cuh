// potrf as a graph of tasks: the warps of a block share a matrix's tiles, each of which is read once and written once.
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

template <Scalar T>
__global__ void __launch_bounds__(tile_warps<T>* warp_size, 1)
    potrf_warp_tasks(PotrfPart<T> problem, int wave, const __grid_constant__ TilePlan plan) {
  const auto [a, l, n] = problem.item(blockIdx.x);
  if (reported_as_empty(problem, blockIdx.x, n)) return;
  T* const shared = arch::dynamic_shared<T>();
  const TiledFactor<TileSlots<T>> factor(plan, a, n, {shared, plan.side()},
                                         after_bytes(shared, TileSlots<T>::bytes(plan.side())));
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
    return tiles(problem).template fits<detail::potrf_warp_tasks<T>>(device, problem.a, problem.l);
  }

  static void launch(const detail::PotrfPart<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    const auto [grid, wave] = tiles(problem).shape(problem.count(), device);
    detail::launch_items<detail::potrf_warp_tasks<T>>(label<Potrf, WarpTasks>, problem, grid, wave,
                                                      detail::TilePlan(detail::tiles_along(problem.l.rows())));
  }

 private:
  static detail::TileLaunch<T> tiles(const detail::PotrfPart<T>& problem) {
    using Store = detail::TileSlots<T>;
    const int side = detail::tiles_along(problem.l.rows());
    return {Store::bytes(side) + detail::TiledFactor<Store>::bytes(side), detail::useful_factor_warps(side)};
  }
};

}  // namespace batchol
