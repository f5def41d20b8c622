// Block tridiagonal factors and solves with a block for each system, which walks along it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/ops/block_tridiagonal/factor_walk.hpp>
#include <batchol/ops/block_tridiagonal/walk.cuh>
#include <batchol/ops/potrf/cta.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
__global__ void __launch_bounds__(cta_resident_warps<T>* warp_size, 1)
    factor_walk(TridiagonalProblem<T> problem, int cols) {
  const Walk<T> walk(problem, blockIdx.x, cols);
  const auto for_each_column = [&](auto visit) {
  // The last warps have the fewest tiles of the product.
#pragma unroll 1
    for (int col = warp_count() - 1 - warp_index(); col < cols; col += warp_count())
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
    walk.fetch(node + 1);
    info = problem.row_in_system(node, front.factor(walk.height(node)));
    await_block_copies();

    if (info == 0) for_each_column([&](const auto& column) { column.step(node, CholeskyBlock{}); });
    front.store(problem.diagonal(blockIdx.x, node));
    if (node == problem.blocks) break;
    front.store(strided(problem.below(blockIdx.x, node)), Toward::later);
    add_outer_products<-1>(walk.front(node + 1).panel(), width,
                           StripMatrix<RowsBelow<Panel<T, true>>>{front.panel().below(width), width, width, true});
    __syncthreads();
  }
  if (thread_index() == 0) problem.info[blockIdx.x] = info;
}

inline constexpr int solve_walk_threads = 256;

/// A block takes `cols` right-hand sides, with `Lanes` lanes for each, and a system takes `chunks` blocks.
template <Scalar T, int Lanes>
__global__ void __launch_bounds__(solve_walk_threads)
    solve_walk(TridiagonalProblem<T> problem, int cols, unsigned chunks) {
  const std::int64_t system = blockIdx.x / chunks;
  if (problem.has_failed(system)) return;
  const Walk<T> walk(problem, system, cols);
  const int row = thread_index() / Lanes;
  const std::int64_t col = std::int64_t{blockIdx.x % chunks} * cols + row;
  const bool has_column = row < cols && col < problem.b.cols();

  const auto pass = [&](const auto& column, int first, int direction) {
    walk.fetch(first);
    if (has_column) column.start();
#pragma unroll 1
    for (int node = first; node >= 1 && node <= problem.blocks; node += direction) {
      await_block_copies();
      walk.fetch(node + direction);
      walk.front(node).invert_diagonal();
      __syncthreads();
      if (has_column) column.step(node, TriangularBlock({false}, false));
    }
    __syncthreads();
  };
  if (problem.forward) pass(typename Walk<T>::template Substitution<Lanes, true>(walk, row, col), 1, 1);
  pass(typename Walk<T>::template Substitution<Lanes, false>(walk, row, col), problem.blocks, -1);
}

/// The shared memory of a walk. No GPU has that for large orders, whose sizes could overflow.
template <Scalar T>
std::size_t walk_bytes(const TridiagonalProblem<T>& problem, std::int64_t cols) {
  return Walk<T>::bytes(std::min(problem.order(), 4096), cols);
}

template <Scalar T>
struct FactorWalk<Cta, T> {
  static Verdict fits(const TridiagonalProblem<T>& problem, const Device& device, std::int64_t cols) {
    return fits_device<factor_walk<T>>(device, walk_bytes(problem, cols));
  }

  static void launch(Label name, const TridiagonalProblem<T>& problem, const Device& device, int cols) {
    // Its copies and products have work for one warp more than a matrix of the front's height has.
    const std::int64_t rows = 2 * problem.d.rows() + tile_height;
    launch_items<factor_walk<T>>(name, problem, cta_grid<T>(rows, walk_bytes(problem, cols), problem.count(), device),
                                 cols);
  }
};

/// A warp takes each of a few right-hand sides, and a lane each of many. Further warps only copy.
template <Scalar T>
void launch_solve_walk(Label name, const TridiagonalProblem<T>& problem, const Device& device) {
  const bool few = problem.b.cols() <= most_fused_columns;
  std::int64_t most = few ? most_fused_columns : 4 * warp_size;
  while (most > 1 && walk_bytes(problem, std::min(most, problem.b.cols())) > device.shared_bytes) most /= 2;
  const std::int64_t chunks = ceil_div(problem.b.cols(), most);
  const auto cols = static_cast<int>(ceil_div(problem.b.cols(), chunks));
  const int warps = std::max(few ? cols : ceil_div(cols, warp_size), problem.order() > tile_height ? 4 : 1);
  const ItemGrid grid = {
      .threads = warps * warp_size, .shared_bytes = walk_bytes(problem, cols), .blocks_per_item = chunks};
  if (few) return launch_items<solve_walk<T, warp_size>>(name, problem, grid, cols, static_cast<unsigned>(chunks));
  launch_items<solve_walk<T, 1>>(name, problem, grid, cols, static_cast<unsigned>(chunks));
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<BlockTridiagonalPotrs, Cta, T> : NoScratch {
  static Verdict can_run(const detail::TridiagonalProblem<T>& problem, const Device& device) {
    constexpr std::int64_t most = std::numeric_limits<int>::max();
    if (problem.b.cols() > most) return Verdict::no("the most right-hand sides that it takes are", most);
    return detail::fits_device<detail::solve_walk<T, 1>>(device, detail::walk_bytes(problem, 1));
  }

  static void launch(const detail::TridiagonalProblem<T>& problem, const Device& device,
                     std::span<std::byte> /*scratch*/) {
    detail::launch_solve_walk(label<BlockTridiagonalPotrs, Cta>, problem, device);
  }
};

}  // namespace batchol
