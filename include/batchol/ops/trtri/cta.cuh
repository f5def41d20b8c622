// Inverses on chip: a block holds the whole triangle in shared memory, read once and written once.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/tile_launch.cuh>
#include <batchol/ops/trtri/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/copy/block_copy.cuh>
#include <batchol/tile/solve/triangle_inverse.cuh>
#include <batchol/tile/tasks/tiled_matrix.cuh>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
using ChipInverse = TriangleInverse<T, 2 * strip_width, solved_rows<T>>;

template <Scalar T>
__global__ void __launch_bounds__(tile_warps<T, solved_rows<T>>* warp_size, 1) invert_cta(InverseProblem<T> problem) {
  const int n = problem.order(blockIdx.x);
  if (n <= 0) {
    if (thread_index() == 0) problem.info[blockIdx.x] = n;
    return;
  }
  const Strided<T> matrix = problem.triangle(blockIdx.x);
  const ChipInverse<T> inverse(arch::dynamic_shared<T>(), n);
  fetch_blocks(matrix, n, n, inverse.l(), block_threads());
  arch::commit_copies();
  pad_triangle(inverse.l(), n, block_threads());
  inverse.prepare();
  arch::wait_for_copies<0>();
  __syncthreads();

  const auto diagonal = [&](int k) { return matrix.unit ? T(1) : inverse.l()(k, k); };
  const int status = first_index_where(n, [&](int k) { return is_singular(diagonal(k)); });
  if (thread_index() == 0) problem.info[blockIdx.x] = status;
  if (status != 0) return;
  const bool extreme = !matrix.unit && has_extreme_diagonal(inverse.l(), n);
  __syncthreads();
  for (int k = thread_index(); k < round_up(n, strip_width); k += thread_count())
    TriangularBlock::invert(inverse.l(), k, matrix.unit);
  __syncthreads();

  const bool multiplies = problem.wanted != Inverse::of_triangle;
  inverse.run(TriangularBlock({false}, false), extreme, multiplies,
              [&](int row, int col, RegisterTile<T, solved_rows<T>>& tile) {
                TiledMatrix<T, 0>(problem.l[blockIdx.x], 0)
                    .store_hermitian(row, col, n, tile, problem.wanted == Inverse::of_product_whole);
              });
  if (multiplies) return;
  __syncthreads();
  store_blocks(matrix, n, n, inverse.w(), block_threads());
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::InverseOperation Op, Scalar T>
struct Kernel<Op, Cta, T> : NoScratch {
  static Verdict can_run(const InverseProblem<T>& problem, const Device& device) {
    return tiles(problem).template fits<detail::invert_cta<T>>(device, problem.l, problem.l);
  }

  static void launch(const InverseProblem<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    detail::launch_items<detail::invert_cta<T>>(label<Op, Cta>, problem,
                                                tiles(problem).shape(problem.count(), device).grid);
  }

 private:
  static constexpr int rows = detail::solved_rows<T>;

  static detail::TileLaunch<T, rows> tiles(const InverseProblem<T>& problem) {
    return {detail::ChipInverse<T>::bytes(problem.l.rows()),
            2 * detail::tile_order / rows * detail::tiles_along(problem.l.rows())};
  }
};

}  // namespace BATCHOL_DETAIL_BUILD

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
