// The inverse of a triangle in shared memory, and its product with its adjoint, as tasks for the warps of a block.
#pragma once

#include <cstddef>

#include <batchol/arch/signal.cuh>
#include <batchol/base/callable.hpp>
#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/product/register_tile.cuh>
#include <batchol/tile/solve/tile_solve.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// W = L^-1 is worked out by rows, from W L = I, last columns first. That is the residual which bounds the residual of
/// W^H W: by columns, it would be tens of times as large for a smooth covariance in `float`.
///
/// The two triangles take the room of little more than one: each column of W's tiles lies where L's later columns do,
/// which are no longer needed. Warps draw tasks from a counter, and wait only for those that were drawn earlier. The
/// bits do not depend on the number of warps.
///
/// A tile of W has a row for each lane, and `Width` columns; the narrower it is, the less room W takes. A tile of the
/// product has that many `Rows`.
template <Scalar T, int Width, int Rows>
class TriangleInverse {
 public:
  __host__ __device__ static constexpr std::size_t bytes(std::size_t n) {
    return own_bytes(n) + shift_bytes(n) + triangle_bytes<T>(n);
  }

  __device__ __forceinline__ TriangleInverse(T* memory, int n)
      : size_(round_up(n, strip_width)),
        zeros_(arch::shared_address(memory)),
        w_(triangle_at(after_bytes(memory, own_bytes(n) + shift_bytes(n)), n)),
        l_(triangle_at(after_bytes(memory, own_bytes(n)), n).with_pivots_of(w_)) {}

  __device__ __forceinline__ Panel<T, true> l() const { return l_; }
  __device__ __forceinline__ Panel<T, true> w() const { return w_; }

  /// The same for the triangle from (`col`, `col`) on, a multiple of 8.
  __device__ __forceinline__ TriangleInverse trailing(int col) const {
    TriangleInverse rest = *this;
    rest.size_ -= col;
    rest.w_ = w_.trailing(col);
    rest.l_ = l_.trailing(col);
    return rest;
  }

  /// The block calls it, and a barrier follows before `run`.
  __device__ __forceinline__ void prepare() const {
    for (int e = thread_index(); e < strip_width * strip_width; e += thread_count())
      Strip<T>(zeros_).at_offset(e * unsigned{sizeof(T)}) = T(0);
    if (thread_index() != 0) return;
    drawn_tasks() = warp_count();
#pragma unroll 1
    for (int col = 0; col < size_; col += Width) column_finished(col).expect(tiles_from<tile_order>(col));
  }

  /// The block works out W. If it `multiplies`, a warp calls `take(row, col, tile)` for each tile of W^H W that starts
  /// on or below the diagonal. No barrier follows.
  template <OperandRule Top, Callable<int, int, RegisterTile<T, Rows>&> Take>
  __device__ __forceinline__ void run(const Top& top, bool extreme, bool multiplies, Take take) const {
    // The tiles of the product lag a column behind, so that they do not wait.
    int task = warp_index();
    int passed = 0;
#pragma unroll 1
    for (int col = (size_ - 1) & -Width; col >= -Width; col -= Width) {
      const int behind = col + Width;
      const bool has_products = multiplies && behind < size_ && behind % tile_order == 0;
      const int inverted = passed + (col >= 0 ? tiles_from<tile_order>(col) : 0);
      const int multiplied = inverted + (has_products ? tiles_from<Rows>(behind) : 0);
#pragma unroll 1
      for (; task < multiplied; task = draw()) {
        if (task < inverted) {
          invert(size_ - (task - passed) * tile_order, col, top, extreme);
        } else {
          multiply(behind + (task - inverted) * Rows, behind, take);
        }
      }
      passed = multiplied;
    }
  }

 private:
  static constexpr unsigned zero_bytes = Panel<T>::strip_bytes(strip_width, strip_width);

  /// The rows of W from `top` on.
  struct RowsOfW {
    __device__ __forceinline__ int diagonal_row(int col) const { return col - top; }
    __device__ __forceinline__ Strip<T> strip(int col) const { return inverse.w_.strip(col).from_row(top).opaque(); }
    __device__ __forceinline__ Strip<T> block(int row, int col) const { return inverse.w_block(top + row, col); }

    const TriangleInverse& inverse;
    int top, count;
  };

  /// A block of zeros, the counter, and the signals.
  __host__ __device__ static constexpr std::size_t own_bytes(std::size_t n) {
    return zero_bytes + round_up(ceil_div(n, Width) + 1, 2) * arch::Signal::bytes;
  }

  __host__ __device__ static constexpr std::size_t shift_bytes(std::size_t n) {
    const std::size_t size = round_up(n, strip_width);
    constexpr std::size_t width = Width;
    return Panel<T, true>::strip_bytes(size + 1, size < width ? size : width);
  }

  __device__ __forceinline__ int& drawn_tasks() const { return arch::shared_at<int>(zeros_ + zero_bytes); }

  __device__ __forceinline__ arch::Signal column_finished(unsigned col) const {
    return arch::Signal(zeros_ + zero_bytes + (col / Width + 1) * arch::Signal::bytes);
  }

  __device__ __forceinline__ int draw() const {
    return __shfl_sync(all_lanes, lane_index() == 0 ? atomicAdd(&drawn_tasks(), 1) : 0, 0);
  }

  template <int Height>
  __device__ __forceinline__ int tiles_from(int row) const {
    return divided(size_ - row + Height - 1, Height).quotient;
  }

  __device__ __forceinline__ Strip<T> w_block(int row, int col) const {
    return row >= col ? w_.strip(col).from_row(row) : Strip<T>(zeros_);
  }

  /// The tile whose rows come before `end`. Tiles are counted from the last row and from the first column, so that the
  /// short ones have the shortest sums.
  template <OperandRule Top>
  __device__ __forceinline__ void invert(int end, int col, const Top& top, bool extreme) const {
    const int row = max(end - tile_order, col);
    const int open = min(end, col + Width) - strip_width;
    TileSolve<Direction::backward, T, Top, RowsOfW> solver(l_, top, SolveOperands({false}, extreme),
                                                           {*this, row, end - row});
    Product<T, tile_order, Width> tile(end - row);
#pragma unroll 1
    for (int known = end - strip_width; known > open; known = (known & -Width) - strip_width) {
      column_finished(known).await();
      solver.subtract(tile, open, known, known % Width + strip_width);
    }
    // Even a tile that has no terms waits for the next column, in whose place it goes.
    if (col + Width < size_) column_finished(col + Width).await();
    solver.solve(tile, open, open + strip_width - col);
    column_finished(col).arrive();
  }

  template <Callable<int, int, RegisterTile<T, Rows>&> Take>
  __device__ __forceinline__ void multiply(int row, int col, Take take) const {
    RegisterTile<T, Rows> tile;
    column_finished(col).await();
    if (row == col) {
      add_product<true>(row, col, tile);
    } else {
      add_product<false>(row, col, tile);
    }
    if constexpr (ComplexScalar<T>) {
      tile.for_each_held([&](int down, int right, T& x) {
        const bool is_real = row + down + tile.lane_row() == col + right + tile.lane_col();
        x = is_real ? T(real_part(x)) : conjugate(x);
      });
    }
    take(row, col, tile);
  }

  template <bool OnDiagonal>
  __device__ __forceinline__ void add_product(int row, int col, RegisterTile<T, Rows>& tile) const {
#pragma unroll 1
    for (int k = size_ - strip_width; k >= row; k -= strips_at_once<T> * strip_width) {
      const auto columns_from = [&](int first) {
        return [=, this](int i, int step) { return Transposed<T>{w_block(k - step * strip_width, first + i)}; };
      };
      tile.template add<strips_at_once<T>, OnDiagonal>(columns_from(row), columns_from(OnDiagonal ? row : col),
                                                       FactorOperands());
    }
  }

  int size_;
  unsigned zeros_;
  Panel<T, true> w_, l_;
};

/// For a kernel that factors the triangle first, and so has the registers for whole tiles.
template <Scalar T>
using FactorInverse = TriangleInverse<T, solved_rows<T>, tile_order>;

}  // namespace batchol::detail
