// What takes one row of several vectors into a column of a factor, or out of it.
#pragma once

#include <batchol/numerics/rotation.hpp>
#include <batchol/tile/arithmetic.cuh>

namespace batchol::detail {

/// A Householder reflection, or for a downdate a hyperbolic one in the mixed form. It acts on a column of L and on
/// `Columns` vectors, whose entries in the diagonal's row it clears, and takes one root for all of them.
template <Scalar T, int Columns>
struct alignas(16) ColumnTransform {
  using R = Real<T>;

  /// The vectors' entries over the new diagonal entry.
  T direction[Columns] = {};
  /// What `turn_columns` has multiplied the column by. Other rows need that before `apply`.
  T turn = 1;
  /// With c the size of the old diagonal entry over the new one, these are 1 - c, and 1 / (1 + c). As in `Rotation`, L
  /// gets a correction and is not scaled by c.
  R loss = 0;
  R gain = 0.5;

  /// Replaces `diagonal`, which is not negative, by the result's: NaN if a downdate leaves nothing of it. It spoils
  /// `x`.
  __device__ __forceinline__ static ColumnTransform of(R& diagonal, T (&x)[Columns], bool downdate) {
    constexpr R limit = SquareScale<R>::limit * SquareScale<R>::limit;
    R l = diagonal;
    R squares = sum_of_squares(x);
    R unscale = 1;
    if (const R size = fma(l, l, squares); !(size > 1 / limit && size < limit)) [[unlikely]] {
      R largest = l;
#pragma unroll
      for (const T entry : x) largest = fmax(largest, largest_part(entry));
      const SquareScale<R> scale(largest);
#pragma unroll
      for (T& entry : x) entry *= scale.factor;
      l *= scale.factor;
      squares = sum_of_squares(x);
      unscale = scale.inverse;
    }
    ColumnTransform transform;
    // Entries whose squares underflow beside the diagonal's still count in the other rows of an update.
    if (squares == 0 && downdate == (l != 0)) return transform;

    const Pivot<R> pivot = take_root(fma(l, l, downdate ? -squares : squares));
#pragma unroll
    for (int e = 0; e < Columns; ++e) transform.direction[e] = x[e] * pivot.inverse_root;
    transform.gain = reciprocal(fma(l, pivot.inverse_root, R(1)));
    const R growth = (downdate ? -squares : squares) * pivot.inverse_root * transform.gain;
    transform.loss = growth * pivot.inverse_root;
    diagonal = (downdate ? pivot.root : l + growth) * unscale;
    return transform;
  }

  /// To another row.
  __device__ __forceinline__ void apply(T& l, T (&x)[Columns], bool downdate) const {
    T share = 0;
#pragma unroll
    for (int e = 0; e < Columns; ++e) share = plus_product(share, x[e], direction[e]);
    const T old = l;
    l = old + ((downdate ? -share : share) - loss * old);
    const T step = conjugate(old * gain + l * gain);
#pragma unroll
    for (int e = 0; e < Columns; ++e) x[e] = minus_product(x[e], direction[e], step);
  }

 private:
  __device__ __forceinline__ static R sum_of_squares(const T (&x)[Columns]) {
    R sum = 0;
#pragma unroll
    for (const T entry : x) sum = real_part(plus_product(T(sum), entry, entry));
    return sum;
  }
};

/// For one vector, a rotation is quicker.
template <Scalar T>
struct alignas(16) ColumnTransform<T, 1> {
  Rotation<T> rotation;
  T turn = 1;

  __device__ __forceinline__ static ColumnTransform of(Real<T>& diagonal, T (&x)[1], bool downdate) {
    return {Rotation<T>::of(diagonal, x[0], downdate, [](Real<T> square) { return take_root(square); })};
  }

  __device__ __forceinline__ void apply(T& l, T (&x)[1], bool downdate) const { rotation.apply(l, x[0], downdate); }
};

}  // namespace batchol::detail
