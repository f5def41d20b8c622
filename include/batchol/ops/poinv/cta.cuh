// poinv on chip: potrf's tasks on A with a border of the identity. The factor never leaves the block.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/tile_launch.cuh>
#include <batchol/ops/poinv/spec.hpp>
#include <batchol/ops/potrf/block_item.cuh>
#include <batchol/tile/tasks/tiled_factor.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Each tile of the corner needs the last pivot. So A has all been read before any is stored, and a failure makes
/// all of them NaN.
template <Scalar T>
__global__ void __launch_bounds__(tile_warps<T>* warp_size, 1)
    poinv_cta(PoinvProblem<T> problem, int wave, const __grid_constant__ TilePlan<Border::identity> plan) {
  const typename PotrfPart<T>::Item item = problem.factor.item(blockIdx.x);
  if (reported_as_empty(problem.factor, blockIdx.x, item.n)) return;
  const TiledFactor<T, Border::identity> factor(plan, item.a, item.n, arch::dynamic_shared<T>());
  const auto& graph = factor.graph();
  const auto finish = [&](TileTask task, RegisterTile<T>& tile) {
    if (task.col < plan.side()) {
      graph.finish(task, tile);
      graph.release(task);
      return factor.report(task, problem.factor.info[blockIdx.x]);
    }
    const bool is_diagonal = task.row == task.col;
    tile.for_each_held([&](int down, int right, T& x) {
      x = T(0) - (is_diagonal && tile.is_on_diagonal(down, right) ? T(real_part(x)) : x);
    });
    TiledMatrix<T, 0> inverse(item.l, graph.padding());
#pragma unroll 1
    for (int triangles = problem.both_triangles ? 2 : 1; triangles > 0; --triangles) {
      inverse.store(task.row - plan.side(), task.col - plan.side(), tile);
      inverse.transpose();
      tile.for_each_held([](int /*down*/, int /*right*/, T& x) { x = conjugate(x); });
    }
  };
  factor.run([](int /*row*/, T /*entry*/) {}, finish, problem.factor.mixed ? 0 : upcoming_item(problem.factor.a, wave));
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Poinv, Cta, T> : NoScratch {
  static Verdict can_run(const detail::PoinvProblem<T>& problem, const Device& device) {
    return tiles(problem).template fits<detail::poinv_cta<T>>(device, problem.factor.a, problem.factor.l);
  }

  static void launch(const detail::PoinvProblem<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    const auto [plan, grid, wave] = tiles(problem).shape(problem.count(), device);
    detail::launch_items<detail::poinv_cta<T>>(label<Poinv, Cta>, problem, grid, wave, plan);
  }

 private:
  static auto tiles(const detail::PoinvProblem<T>& problem) {
    return detail::TileLaunch<T, detail::Border::identity>(problem.factor.l.rows());
  }
};

}  // namespace batchol
