// Substitution on a vector in shared memory, with a triangle that is all there.
#pragma once

#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/solve/panel_solve.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// x conj(y), for the eight elements y of a strip's row.
template <Scalar T>
__device__ __forceinline__ T strip_dot(const T (&x)[strip_width], Strip<T> strip, int row) {
  T y[strip_width];
  strip.read(row, 0, y);
  T sum = -T(0);
#pragma unroll
  for (int k = strip_width - 1; k >= 0; --k) sum = plus_product(sum, x[k], y[k]);
  return sum;
}

/// A group of `Lanes` lanes and its vector x, which is a row of a panel. The whole warp calls each method, each group
/// for its own triangle L and order `n`, which is at most `largest`. L has been through `pad_triangle`, so that a step
/// has no branch to hold back its loads.
///
/// Every lane solves each diagonal block for itself, which keeps exchanges out of the chain of unknowns. The lanes then
/// share the equations that remain.
template <Scalar T, int Lanes, OperandRule Top, bool Packed = false>
  requires(warp_size % Lanes == 0)
class VectorSolve {
 public:
  __device__ __forceinline__ VectorSolve(Panel<T, true> l, const Top& top, Panel<T, Packed> vectors, int row, int n,
                                         int largest)
      : l_(l),
        top_(top),
        vectors_(vectors),
        row_(row),
        n_(n),
        largest_(Lanes > 1 ? largest : n),
        lane_(lane_index() % Lanes) {}

  /// Calls `visit(k, element)` for each of the lane's elements.
  template <Callable<int, T&> Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
    for (int k = lane_; k < n_; k += Lanes) visit(k, vectors_(row_, k));
    synchronize();
  }

  /// Sets each element to `value(k, element)`, and clears the rest of the last strip.
  template <Callable<int, T> Value>
  __device__ __forceinline__ void assign(Value value) const {
    for (int k = lane_; k < round_up(n_, strip_width); k += Lanes)
      vectors_(row_, k) = k < n_ ? value(k, vectors_(row_, k)) : T(0);
    synchronize();
  }

  /// Only clears the rest of the last strip. A solve needs this or `assign` before it.
  __device__ __forceinline__ void pad() const {
    for (int k = n_ + lane_; k < round_up(n_, strip_width); k += Lanes) vectors_(row_, k) = T(0);
    synchronize();
  }

  /// x becomes conj(L)^-1 x.
  __device__ __forceinline__ void forward() const {
#pragma unroll 1
    for (int col = 0; col < largest_; col += strip_width) {
      step(
          col, [&](T(&known)[strip_width]) { substitute_forward(known, l_, col, top_); }, {col + strip_width, n_},
          [&](int k, const T(&known)[strip_width], T(&sums)[at_once]) { forward_share(col, k, known, sums); });
    }
    synchronize();
  }

  /// x becomes L^-T x.
  __device__ __forceinline__ void backward() const {
#pragma unroll 1
    for (int col = (largest_ - 1) & -strip_width; col >= 0; col -= strip_width) {
      step(
          col, [&](T(&known)[strip_width]) { substitute_backward(known, l_, col, top_); }, {0, col},
          [&](int k, const T(&known)[strip_width], T(&sums)[at_once]) { backward_share(col, k, known, sums); });
    }
    synchronize();
  }

  /// Where L's panel goes on with the rows M, up to `height`, and x with the elements z: z becomes z - conj(M) x. Here
  /// and in `take_from_below`, `n` is a multiple of 8.
  __device__ __forceinline__ void pass_below(int height) const {
    subtract_all({n_, height}, {0, n_}, [&](int col, int k, const T(&known)[strip_width], T(&sums)[at_once]) {
      forward_share(col, k, known, sums);
    });
  }

  /// x becomes x - M^T z.
  __device__ __forceinline__ void take_from_below(int height) const {
    subtract_all({0, n_}, {n_, height}, [&](int col, int k, const T(&known)[strip_width], T(&sums)[at_once]) {
      backward_share(col, k, known, sums);
    });
  }

 private:
  /// The equations that a lane takes at a time.
  static constexpr int at_once = Lanes == 1 ? strip_width : 1;

  __device__ __forceinline__ static int in_strip(int k) {
    return Lanes % strip_width == 0 ? lane_index() % strip_width : k & (strip_width - at_once);
  }

  __device__ __forceinline__ static void synchronize() {
    if constexpr (Lanes > 1) __syncwarp();
  }

  /// The share of the unknowns at `col` in the equations from `k` on.
  __device__ __forceinline__ void forward_share(int col, int k, const T (&known)[strip_width],
                                                T (&sums)[at_once]) const {
#pragma unroll
    for (int e = 0; e < at_once; ++e)
      sums[e] = strip_dot(known, l_.strip(col).from_row(k - in_strip(k)), in_strip(k) + e);
  }

  __device__ __forceinline__ void backward_share(int col, int k, const T (&known)[strip_width],
                                                 T (&sums)[at_once]) const {
#pragma unroll
    for (int j = 0; j < strip_width; ++j) {
      T coefficients[at_once];
      l_.strip(k & -strip_width).from_row(col).read(j, in_strip(k), coefficients);
#pragma unroll
      for (int e = 0; e < at_once; ++e) sums[e] = plus_product(sums[e], known[j], conjugate(coefficients[e]));
    }
  }

  /// Subtracts, from the `open` equations, the `share(col, k, known, sums)` of the elements that are `solved`.
  template <class Share>
  __device__ __forceinline__ void subtract_all(ColumnRange open, ColumnRange solved, Share share) const {
#pragma unroll 1
    for (int k = open.begin + lane_ * at_once; k < open.end; k += Lanes * at_once) {
      const Strip<T> strip = vectors_.strip(k & -strip_width);
      T x[at_once];
      strip.read(row_, in_strip(k), x);
#pragma unroll 1
      for (int col = solved.begin; col < solved.end; col += strip_width) {
        T known[strip_width];
        T sums[at_once] = {};
        vectors_.strip(col).read(row_, 0, known);
        share(col, k, known, sums);
#pragma unroll
        for (int e = 0; e < at_once; ++e) x[e] -= sums[e];
      }
      strip.write(row_, in_strip(k), x);
    }
    synchronize();
  }

  /// Solves for the unknowns at `col`, and subtracts their `share(k, known, sums)` from the `open` equations.
  template <class Solve, class Share>
  __device__ __forceinline__ void step(int col, Solve solve, ColumnRange open, Share share) const {
    T known[strip_width];
    if (col < n_) {
      vectors_.strip(col).read(row_, 0, known);
      solve(known);
#pragma unroll 1
      for (int k = open.begin + lane_ * at_once; k < open.end; k += Lanes * at_once) {
        const Strip<T> strip = vectors_.strip(k & -strip_width);
        T x[at_once];
        T sums[at_once] = {};
        strip.read(row_, in_strip(k), x);
        share(k, known, sums);
#pragma unroll
        for (int e = 0; e < at_once; ++e) x[e] -= sums[e];
        strip.write(row_, in_strip(k), x);
      }
    }
    synchronize();
    if (col < n_ && lane_ == 0) vectors_.strip(col).write(row_, 0, known);
  }

  Panel<T, true> l_;
  const Top& top_;
  Panel<T, Packed> vectors_;
  int row_, n_, largest_, lane_;
};

}  // namespace batchol::detail
