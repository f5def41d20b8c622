// posv in one kernel: potrf's tasks, whose warps go on to substitute, each for one right-hand side after another.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/common/tile_launch.cuh>
#include <batchol/ops/posv/fused.hpp>
#include <batchol/ops/posv/warp_columns.cuh>
#include <batchol/tile/tasks/tiled_factor.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
__global__ void __launch_bounds__(tile_warps<T>* warp_size, 1)
    posv_warp_tasks(FusedProblem<T> problem, int solvers, int wave, const __grid_constant__ TilePlan plan) {
  using Factor = TiledFactor<TileTriangle<T>>;
  const auto [a, rhs, n] = problem.item(blockIdx.x);
  if (n <= 0) {
    if (thread_index() == 0) problem.info[blockIdx.x] = n;
    return;
  }
  T* const shared = arch::dynamic_shared<T>();
  T* const store = after_bytes(shared, Factor::bytes(plan.side()));
  const int order = TileTriangle<T>::order(n);
  const int size = round_up(n, strip_width);
  const Panel<T, true> padded = triangle_at(store, order);
  const Factor factor(plan, a, n, {padded, n, plan.side()}, shared);
  const WarpColumns<T> columns(problem, rhs, n, size - n, after_bytes(store, triangle_bytes<T>(order)), solvers);

  columns.fetch();
  factor.factor_into(a, problem.info[blockIdx.x], problem.mixed ? 0 : upcoming_item(problem.a, wave));
  __syncthreads();
  factor.complete();
  columns.solve(padded.trailing(order - size));
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Posv, WarpTasks, T> : NoScratch {
  static Verdict can_run(const PosvProblem<T>& problem, const Device& device) {
    if (const Verdict verdict = detail::FusedProblem<T>::accepts(problem); !verdict) return verdict;
    return tiles(problem, 1).template fits<detail::posv_warp_tasks<T>>(device, problem.factor.l, problem.factor.l);
  }

  static void launch(const PosvProblem<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    const std::int64_t count = problem.factor.count();
    const detail::ItemGrid least = tiles(problem, 0).shape(count, device).grid;
    const int solvers = Columns::solvers(problem, least, device);
    const auto [grid, wave] = tiles(problem, solvers).shape(count, device);
    detail::launch_items<detail::posv_warp_tasks<T>>(label<Posv, WarpTasks>, detail::FusedProblem(problem), grid,
                                                     solvers, wave,
                                                     detail::TilePlan(detail::tiles_along(problem.factor.l.rows())));
  }

 private:
  using Columns = detail::WarpColumns<T>;

  static detail::TileLaunch<T> tiles(const PosvProblem<T>& problem, int solvers) {
    using Store = detail::TileTriangle<T>;
    const std::int64_t n = problem.factor.l.rows();
    const int side = detail::tiles_along(n);
    return {detail::TiledFactor<Store>::bytes(side) + detail::triangle_bytes<T>(Store::order(n)) +
                Columns::bytes(problem, solvers),
            detail::useful_factor_warps(side)};
  }
};

}  // namespace batchol
