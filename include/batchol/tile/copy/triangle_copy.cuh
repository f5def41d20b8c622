// Moves a whole lower triangle between global memory and a block's packed panel.
#pragma once

#include <cstdint>

#include <batchol/arch/async_copy.cuh>
#include <batchol/arch/hints.cuh>
#include <batchol/base/callable.hpp>
#include <batchol/core/matrix.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/tile/copy/tile_copy.cuh>
#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/layout/strip.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// A row of a strip of `float` is one sector of memory, or else parts of two, which costs a third more time. So
/// row-major `float` moves a row of four strips at once.
template <Scalar T>
__host__ __device__ constexpr bool moves_in_rows(Layout layout) {
  return sizeof(T) == sizeof(float) && layout == Layout::row_major;
}

/// The block calls `visit(shared, global)` for each element of the triangle. A warp takes 8 rows of 32 columns at a
/// time.
template <Element E, Scalar T, Callable<T*, E*> Visit>
__device__ __forceinline__ void for_each_in_rows(Strided<E> matrix, int n, Panel<T, true> triangle, Visit visit) {
  constexpr int rows = 8;
  const std::int64_t step = arch::keep(matrix.row_stride);
  const Team warps = block_warps();
#pragma unroll 1
  for (int left = 0; left < n; left += warp_size) {
    const int col = left + lane_index();
    const Strip<T> strip = triangle.strip(col & -strip_width);
    E* const column = arch::in_global(matrix.data) + col * matrix.col_stride;
#pragma unroll 1
    for (int top = left + warps.rank * rows; top < n; top += warps.size * rows) {
      const auto walk = [&](auto is_inside) {
        E* global = column + static_cast<unsigned>(top) * matrix.row_stride;
#pragma unroll
        for (int i = 0; i < rows; ++i, global += step) {
          if (is_inside(i)) visit(&strip.from_row(top)(i, lane_index() & (strip_width - 1)), global);
        }
      };
      if (top >= left + warp_size && top + rows <= n) {
        walk([](int /*i*/) { return true; });
      } else {
        walk([&](int i) { return col - top <= i && i < n - top; });
      }
    }
  }
}

/// `warps` call `visit(row, tile)` for each tile of the strip at `col`, from the diagonal down to row `n`.
template <Scalar T, Callable<int, Strip<T>> Visit>
__device__ __forceinline__ void for_each_tile(Panel<T, true> triangle, int n, int col, Team warps, Visit visit) {
#pragma unroll 1
  for (int row = col + warps.rank * tile_height; row < n; row += warps.size * tile_height) {
    visit(row, triangle.strip(col).from_row(row));
  }
}

/// `warps` start to copy the strip at `col`; see `arch::wait_for_copies`.
template <Element E, Scalar T>
__device__ __forceinline__ void fetch_strip(const TileCopy<E>& a, Panel<T, true> triangle, int col, Team warps) {
  for_each_tile(triangle, a.rows(), col, warps,
                [&](int row, Strip<T> tile) { a.template fetch<tile_height>(row, col, tile); });
}

template <Scalar T>
__device__ __forceinline__ void store_strip(const TileCopy<T>& l, Panel<T, true> triangle, int col, Team warps) {
  for_each_tile(triangle, l.rows(), col, warps,
                [&](int row, Strip<T> tile) { l.template store<tile_height>(row, col, tile); });
}

/// The block moves a whole triangle: `move_element(shared, global)` for each element if it moves in rows, and else
/// `move_strip(copy, col)` for each strip, by the one warp that owns it.
template <Element E, Scalar T, Callable<T*, E*> MoveElement, Callable<TileCopy<E>, int> MoveStrip>
__device__ __forceinline__ void move_triangle(Matrix<E> matrix, int n, Panel<T, true> triangle,
                                              MoveElement move_element, MoveStrip move_strip) {
  if (moves_in_rows<T>(matrix.layout())) {
    for_each_in_rows(strided(matrix), n, triangle, move_element);
  } else {
    const TileCopy<E> copy(matrix, n);
    for (int col = warp_index() * strip_width; col < n; col += warp_count() * strip_width) move_strip(copy, col);
  }
}

/// The block loads a triangle of order `n`, which is there after a barrier.
template <Scalar T>
__device__ __forceinline__ void load_triangle(Matrix<const T> a, int n, Panel<T, true> triangle) {
  move_triangle(
      a, n, triangle, [](T* shared, const T* global) { arch::copy_async(shared, global); },
      [&](const TileCopy<const T>& source, int col) { fetch_strip(source, triangle, col, {0, 1}); });
  arch::commit_copies();
  arch::wait_for_copies<0>();
}

/// The block stores a triangle of order `n`.
template <Scalar T>
__device__ __forceinline__ void store_triangle(Matrix<T> l, int n, Panel<T, true> triangle) {
  move_triangle(
      l, n, triangle, [](const T* shared, T* global) { *global = *shared; },
      [&](const TileCopy<T>& target, int col) { store_strip(target, triangle, col, {0, 1}); });
}

}  // namespace batchol::detail
