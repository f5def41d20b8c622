// poinv on chip: potrf's tasks, and then potri's. The factor never leaves the block.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/tile_launch.cuh>
#include <batchol/ops/poinv/spec.hpp>
#include <batchol/ops/potrf/block_item.cuh>
#include <batchol/tile/solve/triangle_inverse.cuh>
#include <batchol/tile/tasks/tiled_factor.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Each element of the inverse has a term from the last pivot, so a failure makes all of them NaN.
template <Scalar T>
__global__ void __launch_bounds__(tile_warps<T>* warp_size, 1)
    poinv_warp_tasks(PoinvProblem<T> problem, int wave, const __grid_constant__ TilePlan plan) {
  using Factor = TiledFactor<TileTriangle<T>>;
  const typename PotrfPart<T>::Item item = problem.factor.item(blockIdx.x);
  const int n = item.n;
  if (reported_as_empty(problem.factor, blockIdx.x, n)) return;
  T* const shared = arch::dynamic_shared<T>();
  const int size = round_up(n, strip_width);
  const FactorInverse<T> padded(after_bytes(shared, Factor::bytes(plan.side())), TileTriangle<T>::order(n));
  const FactorInverse<T> inverse = padded.trailing(TileTriangle<T>::order(n) - size);
  const Factor factor(plan, item.a, n, {padded.l(), n, plan.side()}, shared);

  inverse.prepare();
  factor.factor(problem.factor.info[blockIdx.x], problem.factor.mixed ? 0 : upcoming_item(problem.factor.a, wave));
  __syncthreads();
  factor.complete();
  const bool extreme = sizeof(Real<T>) == sizeof(float) &&
                       has_extreme_diagonal(size, [&](int k) { return inverse.l().inverse_root(k); });
  __syncthreads();

  inverse.run(CholeskyBlock(), extreme, true, [&](int row, int col, RegisterTile<T>& tile) {
    TiledMatrix<T, 0>(item.l, size - n).store_hermitian(row, col, size, tile, problem.both_triangles);
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Poinv, WarpTasks, T> : NoScratch {
  static Verdict can_run(const detail::PoinvProblem<T>& problem, const Device& device) {
    return tiles(problem).template fits<detail::poinv_warp_tasks<T>>(device, problem.factor.a, problem.factor.l);
  }

  static void launch(const detail::PoinvProblem<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    const auto [grid, wave] = tiles(problem).shape(problem.count(), device);
    detail::launch_items<detail::poinv_warp_tasks<T>>(label<Poinv, WarpTasks>, problem, grid, wave,
                                                      detail::TilePlan(detail::tiles_along(problem.factor.l.rows())));
  }

 private:
  static detail::TileLaunch<T> tiles(const detail::PoinvProblem<T>& problem) {
    using Store = detail::TileTriangle<T>;
    const int side = detail::tiles_along(problem.factor.l.rows());
    return {detail::TiledFactor<Store>::bytes(side) +
                detail::FactorInverse<T>::bytes(Store::order(problem.factor.l.rows())),
            side * side};
  }
};

}  // namespace batchol
