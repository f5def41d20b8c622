// Block tridiagonal factors and solves with a block for each system, which walks along it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/ops/block_tridiagonal/factor_walk.hpp>
#include <batchol/ops/block_tridiagonal/walk.cuh>
#include <batchol/ops/block_tridiagonal/walk_plan.cuh>
#include <batchol/ops/common/cta_launch.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
__global__ void __launch_bounds__(cta_resident_warps<T>* warp_size, 1)
    factor_walk(TridiagonalProblem<T> problem, WalkShape shape) {
  const Walk<T> walk(problem, blockIdx.x, shape);
  const auto for_each_column = [&](auto visit) {
  // The last warps have the fewest tiles of the product.
#pragma unroll 1
    for (int col = warp_count() - 1 - warp_index(); col < shape.cols; col += warp_count())
      visit(typename Walk<T>::template Substitution<warp_size, true>(walk, col, col));
  };
  walk.fetch(1);
  for_each_column([](const auto& column) { column.start(); });
  await_block_copies();

  int info = 0;
#pragma unroll 1
  for (int node = 1; node <= problem.blocks && info == 0; ++node) {
    const Front<T, 1> front = walk.front(node);
    const int width = front.width();
    if (walk.looks_ahead()) walk.fetch(node + 1);
    info = problem.row_in_system(node, front.factor(walk.height(node)));
    await_block_copies();

    if (info == 0) for_each_column([&](const auto& column) { column.step(node, CholeskyBlock{}); });
    front.store(problem.diagonal(blockIdx.x, node));
    if (node == problem.blocks) break;
    // A single front gives way to the next one in two halves, each as soon as it has been used.
    if (!walk.looks_ahead()) {
      __syncthreads();
      walk.fetch_diagonal(node + 1);
    }
    front.store(strided(problem.below(blockIdx.x, node)), Toward::later);
    if (!walk.looks_ahead()) await_block_copies();
    add_outer_products<-1>(walk.front(node + 1).panel(), width,
                           StripMatrix<RowsBelow<Panel<T, true>>>{front.panel().below(width), width, width, true});
    __syncthreads();
    if (!walk.looks_ahead()) {
      walk.fetch_coupling(node + 1);
      await_block_copies();
    }
  }
  if (thread_index() == 0) problem.info[blockIdx.x] = info;
}

inline constexpr int solve_walk_threads = 256;

/// A block takes `shape.cols` right-hand sides, with `Lanes` lanes for each, and a system takes `chunks` blocks.
template <Scalar T, int Lanes>
__global__ void __launch_bounds__(solve_walk_threads)
    solve_walk(TridiagonalProblem<T> problem, WalkShape shape, unsigned chunks) {
  const std::int64_t system = blockIdx.x / chunks;
  if (problem.has_failed(system)) return;
  const Walk<T> walk(problem, system, shape);
  const int row = thread_index() / Lanes;
  const std::int64_t col = std::int64_t{blockIdx.x % chunks} * shape.cols + row;
  const bool has_column = row < shape.cols && col < problem.b.cols();

  const auto pass = [&](const auto& column, int first, int direction) {
    walk.fetch(first);
    if (has_column) column.start();
#pragma unroll 1
    for (int node = first; node >= 1 && node <= problem.blocks; node += direction) {
      await_block_copies();
      if (walk.looks_ahead()) walk.fetch(node + direction);
      walk.front(node).invert_diagonal();
      __syncthreads();
      if (has_column) column.step(node, TriangularBlock({false}, false));
      if (!walk.looks_ahead()) {
        __syncthreads();
        walk.fetch(node + direction);
      }
    }
    __syncthreads();
  };
  if (problem.forward) pass(typename Walk<T>::template Substitution<Lanes, true>(walk, row, col), 1, 1);
  pass(typename Walk<T>::template Substitution<Lanes, false>(walk, row, col), problem.blocks, -1);
}

template <Scalar T>
struct FactorWalk<Cta, T> {
  static Verdict fits(const TridiagonalProblem<T>& problem, const Device& device, std::int64_t cols) {
    return fits_device<factor_walk<T>>(device, least_walk_bytes(problem, cols));
  }

  static void launch(Label name, const TridiagonalProblem<T>& problem, const Device& device, int cols) {
    // There is work for a warp on each tile of a strip, and one on its head.
    const int most_warps = std::min(ceil_div(2 * problem.order(), tile_height) + 1, cta_most_warps);
    const WalkPlan plan = plan_walk(problem, device, {.cols = cols, .most_warps = most_warps});
    launch_items<factor_walk<T>>(name, problem, plan.grid, plan.shape);
  }
};

/// A warp takes each of a few right-hand sides, and a lane each of many. Further warps only copy.
template <Scalar T>
void launch_solve_walk(Label name, const TridiagonalProblem<T>& problem, const Device& device) {
  const bool few = problem.b.cols() <= most_fused_columns;
  std::int64_t most = few ? most_fused_columns : 4 * warp_size;
  while (most > 1 && least_walk_bytes(problem, std::min(most, problem.b.cols())) > device.shared_bytes) most /= 2;
  const std::int64_t chunks = ceil_div(problem.b.cols(), most);
  const auto cols = static_cast<int>(ceil_div(problem.b.cols(), chunks));
  const WalkPlan plan = plan_walk(problem, device,
                                  {.cols = cols,
                                   .least_warps = few ? cols : ceil_div(cols, warp_size),
                                   .most_warps = problem.order() > tile_height ? 4 : 1,
                                   .blocks_per_system = chunks});
  if (few)
    return launch_items<solve_walk<T, warp_size>>(name, problem, plan.grid, plan.shape, static_cast<unsigned>(chunks));
  launch_items<solve_walk<T, 1>>(name, problem, plan.grid, plan.shape, static_cast<unsigned>(chunks));
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<BlockTridiagonalPotrs, Cta, T> : NoScratch {
  static Verdict can_run(const detail::TridiagonalProblem<T>& problem, const Device& device) {
    constexpr std::int64_t most = std::numeric_limits<int>::max();
    if (problem.b.cols() > most) return Verdict::no("the most right-hand sides that it takes are", most);
    return detail::fits_device<detail::solve_walk<T, 1>>(device, detail::least_walk_bytes(problem, 1));
  }

  static void launch(const detail::TridiagonalProblem<T>& problem, const Device& device,
                     std::span<std::byte> /*scratch*/) {
    detail::launch_solve_walk(label<BlockTridiagonalPotrs, Cta>, problem, device);
  }
};

}  // namespace batchol
