// Inverses of any order, in place: a block for each matrix, in slabs.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/tiled_choice.cuh>
#include <batchol/ops/trtri/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/panel_solve.cuh>
#include <batchol/tile/slab.cuh>
#include <batchol/tile/tile_copy.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The block replaces the lower triangle M by its inverse, by solving M Y = I as `solve_tiled` would.
///
/// A slab's rows are columns of Y. It needs only the columns of M from its own on, and of those each block of rows
/// only until it has the same rows of Y to put there.
template <SlabShape Shape, Scalar T>
__device__ __forceinline__ void invert_in_slabs(const Shape& slab, Strided<T> matrix, int n) {
  const TileCopy<T> m(matrix, n, n);
  const TileCopy<T, Part::upper> y(matrix.transposed(), n, n);
  TriangularBlock top({true}, matrix, n, /*rows=*/0);  // The diagonal alone says how small the inverse is.
  for (int first = 0; first < n; first += slab.height) {
    const int row = first + slab.own_row();
    for (int col = first; col < n; col += Shape::width) {
      const int depth = col - first;
      const int terms = max(col - row, 0);
      const bool has_rows = row < min(col + Shape::width, n);
      const auto fetch = [&](int position, int slot) {
        slab.fetch_top(m, col, position < depth ? col - strip_width - position : col + slot, slot);
        if (position < terms) y.template fetch<warp_size>(row, col - strip_width - position, slab.own_strip(slot));
        if (position < depth || !has_rows) return;
        T identity[strip_width];
#pragma unroll
        for (int j = 0; j < strip_width; ++j) identity[j] = T(row + lane_index() == col + slot + j ? 1 : 0);
        slab.own_strip(slot).write(lane_index(), 0, identity);
      };
      const auto sum = slab.multiply(depth, terms, fetch, top);
      if (terms > 0) slab.subtract(sum);
      slab.solve(has_rows, n - col, top);
      if (has_rows) slab.store(y, row, col, n - col);
      __syncthreads();  // The next slab reads what this one wrote, into the same shared memory.
    }
  }
}

/// The block replaces the lower triangle W by that of W^H W, whose transpose is X X^H for the upper triangle X = W^T.
/// A slab of that needs only columns of X from its own on.
template <SlabShape Shape, Scalar T>
__device__ __forceinline__ void multiply_in_slabs(const Shape& slab, Strided<T> matrix, int n, bool mirrored) {
  const TileCopy<T, Part::upper> x(matrix.transposed(), n, n);
  for (int first = 0; first < n; first += slab.height) {
    const int row = first + slab.own_row();
    for (int col = first; col < n; col += Shape::width) {
      const int depth = round_up(n - col, strip_width);
      const int terms = row < col + Shape::width ? min(depth, round_up(max(n - row, 0), strip_width)) : 0;
      const auto sum = slab.multiply(depth, terms, [&](int position, int slot) {
        const int k = col + depth - strip_width - position;
        if (position < depth) slab.fetch_top(x, col, k, slot);
        if (position < terms) x.template fetch<warp_size>(row, k, slab.own_strip(slot));
      });
      const auto store = [&](const TileCopy<T, Part::upper>& target, ConjugateIf maybe_conj) {
        slab.assign(sum, [&](int i, int j, T z) { return row + i == col + j ? T(real_part(z)) : maybe_conj(z); });
        __syncwarp();
        slab.store(target, row, col, n - col);
        __syncwarp();
      };
      if (terms > 0) store(x, {false});
      if (terms > 0 && mirrored) store({matrix, n, n}, {true});
      __syncthreads();
    }
  }
}

template <SlabShape Shape, Scalar T>
__global__ void __launch_bounds__(Shape::height, Shape::resident_blocks) invert_tiled(InverseProblem<T> problem) {
  const int n = problem.l.order(blockIdx.x);
  const Strided<T> matrix = strided(problem.l[blockIdx.x]);
  const int status = first_index_where(n, [&](int k) { return is_singular(matrix(k, k)); });
  if (thread_index() == 0) problem.info[blockIdx.x] = n < 0 ? -1 : status;
  if (status != 0 || n <= 0) return;

  const Shape slab(arch::dynamic_shared<T>());
  invert_in_slabs(slab, matrix.antitransposed(n), n);  // whose columns are the rows of W
  if (problem.wanted == Inverse::of_triangle) return;
  multiply_in_slabs(slab, matrix, n, problem.wanted == Inverse::of_product_whole);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

/// Without tensor cores it multiplies with plain FMA, so that it is the last resort everywhere.
template <detail::InverseOperation Op, detail::TiledChoice Choice, Scalar T>
struct Kernel<Op, Choice, T> : NoScratch {
  static Verdict can_run(const InverseProblem<T>& /*problem*/, const Device& device) {
    return detail::fits_device<detail::invert_tiled<Slab, T>>(device, Slab::shared_bytes);
  }

  static void launch(const InverseProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    detail::launch_items<detail::invert_tiled<Slab, T>>(label<Op, Choice>, problem,
                                                        {.threads = Slab::height, .shared_bytes = Slab::shared_bytes});
  }

 private:
  using Slab = typename detail::SlabFor<Choice, T>::type;
};

}  // namespace batchol
