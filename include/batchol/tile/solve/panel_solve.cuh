// Solves a panel's rows against the triangle at its top, a strip at a time.
#pragma once

#include <batchol/core/scalar.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/layout/strip.cuh>
#include <batchol/tile/product/product.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

enum class Direction { forward, backward };

/// Whether a triangle on chip has a diagonal entry for which `float` multiplies with plain FMA. The whole warp calls
/// it.
template <Scalar T>
__device__ __forceinline__ bool has_extreme_diagonal(Panel<T, true> l, int n) {
  return sizeof(Real<T>) == sizeof(float) && has_extreme_diagonal(n, [&](int k) { return l(k, k); });
}

/// The `team` extends a triangle of order `n` with the identity, to whole strips.
template <Scalar T>
__device__ __forceinline__ void pad_triangle(Panel<T, true> triangle, int n, Team team) {
  const int last = n & -strip_width;
  if (last == n) return;
#pragma unroll 1
  for (int col = team.rank; col < last + strip_width; col += team.size) {
    const Strip<T> block = triangle.strip(col & -strip_width).from_row(last);
#pragma unroll
    for (int i = 1; i < strip_width; ++i) {
      if (last + i >= n) block(i, col & (strip_width - 1)) = T(last + i == col ? 1 : 0);
    }
  }
}

/// A diagonal block that was factored in this panel: its diagonal is real, and the reciprocals lie with the pivots.
struct CholeskyBlock : FactorOperands {
  template <Scalar T, bool Packed>
  __device__ __forceinline__ T divide(T x, T /*diagonal*/, Panel<T, Packed> panel, int col, int j) const {
    return x * panel.pivots(col).inverse_root[j];
  }
};

/// A diagonal block that may be any triangle, or its conjugate, once `invert` has made `Divisor`s of its diagonal.
struct TriangularBlock : SolveOperands {
  using SolveOperands::SolveOperands;

  /// A thread calls it for one column. The scale takes the place of a factor's inverse root.
  template <Scalar T, bool Packed>
  __device__ __forceinline__ static void invert(Panel<T, Packed> panel, int col, bool unit = false) {
    const auto divisor = Divisor<T>::of(unit ? T(1) : panel(col, col));
    panel(col, col) = divisor.inverse;
    panel.inverse_root(col) = divisor.scale;
  }

  template <Scalar T, bool Packed>
  __device__ __forceinline__ T divide(T x, T diagonal, Panel<T, Packed> panel, int col, int j) const {
    return Divisor<T>{panel.pivots(col).inverse_root[j], conjugate((*this)(diagonal))}.divide(x);
  }
};

/// A warp subtracts, from `Rows` rows of the strip at `col`, the share of the finished columns [`begin`, `end`), at
/// least one strip.
///
/// The last columns come first. They are the smallest in a typical covariance matrix, so the sum stays small for
/// longest, and its rounding errors with it. Strips are added in pairs, which halves the error of a sum of like terms.
template <int Rows, Units With, Scalar T, bool Packed, OperandRule Rule = FactorOperands>
__device__ __forceinline__ void update_strip(Panel<T, Packed> panel, int height, int row, int col, int begin, int end,
                                             const Rule& rule = {}) {
  using Sum = Product<T, Rows, strip_width, With>;
  Sum sum(height - row);
  Strip<T> strip = panel.strip(end);
  const auto add_next = [&](Sum& to, bool leads = false) {
    strip = panel.before(strip, end);
    to.add(rows_of(strip.from_row(row)), rows_of(strip.from_row(col)), rule, leads);
    end -= strip_width;
  };
  // `double` waits for its loads, so more go at once. `float` has no registers for that.
  [[maybe_unused]] constexpr int at_once = sizeof(Real<T>) == 8 && Packed ? 2 : 1;
#pragma unroll at_once
  while (end - begin > 2 * strip_width) {
    Sum pair(height - row);
    add_next(pair);
    add_next(pair);
    sum.add(pair);
  }
  if (end - begin > strip_width) add_next(sum);
  add_next(sum, panel.leads() && begin == 0);
  sum.subtract_from(panel.strip(col).from_row(row));
}

/// A thread replaces `x` by the solution with conj(D), for the diagonal block D at `col`.
template <Scalar T, bool Packed, OperandRule Top>
__device__ __forceinline__ void substitute_forward(T (&x)[strip_width], Panel<T, Packed> panel, int col,
                                                   const Top& top) {
#pragma unroll
  for (int j = 0; j < strip_width; ++j) {
    T factor_row[strip_width];
    panel.strip(col).from_row(col).read(j, 0, factor_row);
#pragma unroll
    for (int k = 0; k < j; ++k) x[j] = minus_product(x[j], x[k], top(factor_row[k]));
    x[j] = top.divide(x[j], factor_row[j], panel, col, j);
  }
}

/// The same with the adjoint of that, D^T.
template <Scalar T, bool Packed, OperandRule Top>
__device__ __forceinline__ void substitute_backward(T (&x)[strip_width], Panel<T, Packed> panel, int col,
                                                    const Top& top) {
#pragma unroll
  for (int j = strip_width - 1; j >= 0; --j) {
    T factor_row[strip_width];
    panel.strip(col).from_row(col).read(j, 0, factor_row);
    x[j] = top.divide(x[j], conjugate(factor_row[j]), panel, col, j);
#pragma unroll
    for (int k = j - 1; k >= 0; --k) x[k] = minus_product(x[k], x[j], top(conjugate(factor_row[k])));
  }
}

/// A thread solves one updated row of the strip at `col` against the strip's diagonal block.
template <Scalar T, bool Packed, OperandRule Top>
__device__ __forceinline__ void solve_row(Panel<T, Packed> panel, int row, int col, Top& top) {
  T x[strip_width];
  panel.strip(col).read(row, 0, x);
  substitute_forward(x, panel, col, top);
  top.note_unknowns(x);
  panel.strip(col).write(row, 0, x);
}

/// A warp replaces 32 rows C of a panel, from `row` on, by the X with X L^H = C, for the `width` x `width` top L.
template <Units With, Scalar T, OperandRule Top>
__device__ __forceinline__ void solve_rows(Panel<T> panel, int row, int width, Top& top) {
#pragma unroll 1
  for (int col = 0; col < width; col += strip_width) {
    if (col > 0) update_strip<warp_size, With>(panel, row + warp_size, row, col, 0, col, top);
    __syncwarp();
    solve_row(panel, row + lane_index(), col, top);
    __syncwarp();
  }
}

}  // namespace batchol::detail
