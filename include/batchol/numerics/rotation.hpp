// The plane rotation that takes one entry of a vector into a factor, or out of it.
#pragma once

#include <batchol/base/callable.hpp>
#include <batchol/base/either_side.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/numerics/divisor.hpp>

namespace batchol::detail {

/// A power of two that brings numbers of some size to where their squares neither overflow nor underflow.
template <RealScalar R>
struct SquareScale {
  static constexpr R limit = static_cast<R>(sizeof(R) == 4 ? 0x1p48 : 0x1p448);

  __host__ __device__ explicit SquareScale(R size) {
    constexpr auto step = static_cast<R>(sizeof(R) == 4 ? 0x1p100 : 0x1p600);
    if (size > limit) factor = 1 / step;
    if (size > limit) inverse = step;
    if (size < 1 / limit) factor = step;
    if (size < 1 / limit) inverse = 1 / step;
  }

  R factor = 1, inverse = 1;
};

/// a b. The operator for complex numbers would spend most of its code on recovering infinities.
template <Scalar T>
__host__ __device__ T plain_product(T a, T b) {
  if constexpr (ComplexScalar<T>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return a * b;
  }
}

/// A factor's diagonal entry, as its magnitude and the number of magnitude 1 that turns it into that. Turning the whole
/// column so leaves L L^H as it is.
template <Scalar T>
struct Polar {
  __host__ __device__ explicit Polar(T entry) : size(magnitude(entry)), turn(real_part(entry) < 0 ? -1 : 1) {
    if constexpr (ComplexScalar<T>) {
      if (entry.imag() == 0) return;
      const T scaled = entry * SquareScale(size).factor;
      turn = conjugate(scaled) / magnitude(scaled);
    }
  }

  Real<T> size;
  T turn;
};

/// It acts on a column of L and on a vector x, whose entry in the diagonal's row it clears.
///
/// An update adds a correction to each entry of L, which is then rounded once; scaling it by the cosine would let
/// errors grow a third faster over many updates. A downdate's rotation is hyperbolic, and stable only in the mixed
/// form, which takes the new entry of L for that of x.
template <Scalar T>
struct Rotation {
  Real<T> keeps_l = 1, keeps_x = 1;
  T takes_x = 0, takes_l = 0;

  /// Replaces `diagonal`, which is not negative, by the result's: NaN if a downdate leaves nothing of it.
  /// `root(square)` gives a `root` and its `inverse_root`, which are NaN unless the square is positive.
  BATCHOL_DETAIL_EITHER_SIDE
  template <Callable<Real<T>> Root>
  __host__ __device__ static Rotation of(Real<T>& diagonal, T x, bool downdate, Root root) {
    using R = Real<T>;
    const SquareScale<R> scale(cuda::std::fmax(diagonal, largest_part(x)));
    const R l = diagonal * scale.factor;
    const T entry = x * scale.factor;
    const R sign = downdate ? -1 : 1;
    R square = cuda::std::fma(sign * real_part(entry), real_part(entry), l * l);
    if constexpr (ComplexScalar<T>) square = cuda::std::fma(sign * entry.imag(), entry.imag(), square);
    const auto pivot = root(square);
    if (x == T(0) && !(downdate && l == 0)) return {};

    const T sine = entry * pivot.inverse_root;
    const R cosine = l * pivot.inverse_root;
    if (downdate) {
      const R inverse = root(l * l).inverse_root;
      diagonal = pivot.root * scale.inverse;
      return {cosine, pivot.root * inverse, -sine, entry * inverse};
    }
    const T half_tangent = sine * (1 / (1 + cosine));
    diagonal = (l + real_part(plain_product(conjugate(half_tangent), entry))) * scale.inverse;
    return {1, cosine, sine, half_tangent};
  }

  __host__ __device__ void apply(T& l, T& x, bool downdate) const {
    const T kept = keeps_l * l;
    l = kept + plain_product(conjugate(takes_x), downdate ? x : x - plain_product(takes_l, kept));
    x = keeps_x * x - (downdate ? plain_product(takes_l, l) : plain_product(takes_x, kept));
  }
};

template <RealScalar R>
__host__ __device__ bool is_good_diagonal(R entry) {
  return entry > 0 && is_finite(entry);
}

}  // namespace batchol::detail
