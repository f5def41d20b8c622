// Solves rows against a triangle that is all on chip, a tile of them at a time.
#pragma once

#include <concepts>

#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/product/register_tile.cuh>
#include <batchol/tile/solve/panel_solve.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// A warp's `count` rows of unknowns, any eight of which can be read as `block(row, col)`. Those of an inverse start as
/// rows of the identity, whose ones in the strip at `col` begin in `diagonal_row(col)`. The zeros above are not stored.
template <class Rows, class T>
concept UnknownRows = requires(const Rows& rows, int index) {
  { rows.count } -> std::convertible_to<int>;
  { rows.diagonal_row(index) } -> std::same_as<int>;
  { rows.strip(index) } -> std::same_as<Strip<T>>;
  { rows.block(index, index) } -> std::same_as<Strip<T>>;
};

/// The first `count` rows of a panel.
template <Scalar T>
struct WholeRows {
  __device__ __forceinline__ static int diagonal_row(int /*col*/) { return -strip_width; }
  __device__ __forceinline__ Strip<T> strip(int col) const { return panel.strip(col).opaque(); }
  __device__ __forceinline__ Strip<T> block(int row, int col) const { return panel.strip(col).from_row(row); }

  Panel<T> panel;
  int count;
};

/// A warp replaces rows C by the X with X top(L)^H = C, going forward, or with X top(L) = C, going backward. `operands`
/// is the same conjugation as `top`. A tile holds its strips in the order in which they are solved.
template <Direction Way, Scalar T, OperandRule Top, UnknownRows<T> Unknowns>
class TileSolve {
 public:
  __device__ __forceinline__ TileSolve(Panel<T, true> l, const Top& top, const SolveOperands& operands, Unknowns x)
      : l_(l), top_(top), operands_(operands), x_(x) {
    if (Way == Direction::backward) operands_.conjugates = !operands.conjugates;
  }

  /// All `size` columns. The short tile comes first, where nothing has to be subtracted from it.
  template <int Rows, int Cols>
  __device__ __forceinline__ void solve_all(int size) {
    const int first = Way == Direction::forward ? 0 : size - strip_width;
#pragma unroll 1
    for (int done = 0, width = (size - 1) % Cols + 1; done < size; done += width, width = Cols) {
      const int open = after(first, done);
      Product<T, Rows, Cols> tile(round_up(x_.count, strip_width));
      tile.read_from([&](int col) { return x_.strip(after(open, min(col, width - strip_width))); });
      subtract(tile, open, first, done);
      solve(tile, open, width);
    }
  }

  /// Subtracts the share of `count` columns, from the strip at `known` on, from the tile that starts at `open`.
  template <int Rows, int Cols>
  __device__ __forceinline__ void subtract(Product<T, Rows, Cols>& tile, int open, int known, int count) const {
    constexpr int depth = strips_at_once<T> * strip_width;
    if (count % depth != 0) {
      tile.template subtract<1>(unknowns(known), coefficients(open, known), operands_);
      known = after(known, strip_width);
    }
#pragma unroll 1
    for (; count >= depth; count -= depth, known = after(known, depth))
      tile.template subtract<strips_at_once<T>>(unknowns(known), coefficients(open, known), operands_);
  }

  /// Solves for the first `width` columns of the tile that starts at `open`, and stores them.
  template <int Rows, int Cols>
  __device__ __forceinline__ void solve(Product<T, Rows, Cols>& tile, int open, int width) {
#pragma unroll 1
    for (; width > 0; width -= strip_width, open = after(open, strip_width)) {
      const Strip<T> strip = x_.strip(open);
      const int diagonal = x_.diagonal_row(open);
      const bool has_row = lane_index() >= diagonal && lane_index() < x_.count;
      tile.write_first_strip(strip, diagonal + strip_width);
      if (diagonal >= 0) {
        const T ones[2] = {T(tile.is_on_diagonal(0, 0) ? 1 : 0), T(tile.is_on_diagonal(0, 1) ? 1 : 0)};
        strip.from_row(diagonal).write(tile.lane_row(), tile.lane_col(), ones);
      }
      __syncwarp();
      T x[strip_width];
      strip.read(has_row ? lane_index() : x_.count - 1, 0, x);
      if constexpr (Way == Direction::forward) {
        substitute_forward(x, l_, open, top_);
      } else {
        substitute_backward(x, l_, open, top_);
      }
      __syncwarp();  // Lanes without a row have read another's.
      if (has_row) strip.write(lane_index(), 0, x);
      operands_.note_unknowns(x);
      __syncwarp();
      move_on(tile, width - strip_width, unknowns(open), coefficients(after(open, strip_width), open), operands_);
    }
  }

 private:
  __device__ __forceinline__ static int after(int col, int columns) {
    return Way == Direction::forward ? col + columns : col - columns;
  }

  __device__ __forceinline__ auto unknowns(int known) const {
    return [=, this](int row, int step) { return x_.block(row, after(known, step * strip_width)); };
  }

  /// Those of the unknowns from `known` on, in the equations from `open` on.
  __device__ __forceinline__ auto coefficients(int open, int known) const {
    return [=, this](int equation, int step) {
      if constexpr (Way == Direction::forward) {
        return l_.strip(known + step * strip_width).from_row(open + equation);
      } else {
        return Transposed<T>{l_.strip(open - equation).from_row(known - step * strip_width)};
      }
    };
  }

  Panel<T, true> l_;
  Top top_;
  SolveOperands operands_;
  Unknowns x_;
};

/// A warp solves up to `Rows` rows of `size` columns, `Cols` at a time, with a triangle whose diagonal has been
/// inverted.
template <Direction Way, int Rows, int Cols, Scalar T>
__device__ __forceinline__ void solve_in_tiles(Panel<T, true> l, int size, const TriangularBlock& top, WholeRows<T> x) {
  TileSolve<Way, T, TriangularBlock, WholeRows<T>>(l, top, top, x).template solve_all<Rows, Cols>(size);
}

}  // namespace batchol::detail
