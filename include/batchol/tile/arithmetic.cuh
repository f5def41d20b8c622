// Scalar arithmetic whose rounding does not depend on the compiler's floating-point flags.
#pragma once

#include <batchol/arch/rsqrt.cuh>
#include <batchol/base/standard.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/numerics/divisor.hpp>

namespace batchol::detail {

/// c + a conj(b).
template <Scalar T>
__device__ __forceinline__ T plus_product(T c, T a, T b) {
  if constexpr (ComplexScalar<T>) {
    return {fma(a.real(), b.real(), fma(a.imag(), b.imag(), c.real())),
            fma(a.imag(), b.real(), fma(-a.real(), b.imag(), c.imag()))};
  } else {
    return fma(a, b, c);
  }
}

/// c - a conj(b).
template <Scalar T>
__device__ __forceinline__ T minus_product(T c, T a, T b) {
  return plus_product(c, -a, b);
}

/// a b.
template <Scalar T>
__device__ __forceinline__ T times(T a, T b) {
  if constexpr (ComplexScalar<T>) {
    return {fma(a.real(), b.real(), -a.imag() * b.imag()), fma(a.real(), b.imag(), a.imag() * b.real())};
  } else {
    return a * b;
  }
}

template <ComplexScalar T>
__device__ __forceinline__ T times(T a, Real<T> b) {
  return {a.real() * b, a.imag() * b};
}

/// It changes one register in place, where a choice between `x` and `-x` takes three instructions.
__device__ __forceinline__ double negated_if(bool negates, double x) {
  const unsigned sign = negates ? 0x80000000U : 0;
  return __hiloint2double(static_cast<int>(__double2hiint(x) ^ sign), __double2loint(x));
}

__device__ __forceinline__ float reciprocal(float x) { return __frcp_rn(x); }
__device__ __forceinline__ double reciprocal(double x) { return __drcp_rn(x); }

/// By the ratio of the parts, so that no square overflows. A real `z` gives the real reciprocal.
template <ComplexScalar T>
__device__ __forceinline__ T reciprocal(T z) {
  const bool mostly_real = fabs(z.real()) >= fabs(z.imag());
  const Real<T> large = mostly_real ? z.real() : z.imag();
  const Real<T> small = mostly_real ? z.imag() : z.real();
  const Real<T> ratio = small * reciprocal(large);
  const Real<T> scale = reciprocal(fma(small, ratio, large));
  return mostly_real ? T(scale, -ratio * scale) : T(ratio * scale, -scale);
}

/// A diagonal entry, ready to be divided by.
template <Scalar T>
struct Divisor {
  Real<T> scale = 1;
  /// Of the entry times `scale`.
  T inverse = 1;

  __device__ __forceinline__ static Divisor of(T entry) {
    const Real<T> power = divisor_scale(entry);
    return {power, reciprocal(times(entry, power))};
  }

  template <Scalar Dividend>
  __device__ __forceinline__ Dividend divide(Dividend x) const {
    return times(times(x, scale), inverse);
  }

  __device__ __forceinline__ Divisor conjugated() const { return {scale, conjugate(inverse)}; }
};

/// A pivot, its square root, and the root's reciprocal. Both of those are NaN unless the pivot is positive and finite.
///
/// That NaN reaches every later pivot of the matrix, so a kernel needs no test and no exit: it runs to the end, and
/// the first NaN on the factor's diagonal marks the failure.
template <RealScalar R>
struct Pivot {
  R value;
  R root;
  R inverse_root;
};

/// Whether a subnormal pivot gets its root, or may be taken for zero, which is quicker.
enum class Subnormals { work, fail };

template <Subnormals Mode = Subnormals::work>
__device__ __forceinline__ Pivot<float> take_root(float pivot) {
  const float estimate = Mode == Subnormals::work ? arch::estimate_rsqrt(pivot) : arch::estimate_normal_rsqrt(pivot);
  const float root = pivot * estimate;
  const float half = 0.5F * estimate;
  return {.value = pivot,
          .root = fma(fma(-root, root, pivot), half, root),
          .inverse_root = fma(fma(-root, estimate, 1.0F), half, estimate)};
}

/// Unlike `rsqrt`, this has no branch, so the compiler can overlap it with the previous column's updates.
template <Subnormals Mode = Subnormals::work>
__device__ __forceinline__ Pivot<double> take_root(double pivot) {
  const bool subnormal = Mode == Subnormals::work && __double2hiint(pivot) < 0x00100000;
  // The estimate reads only the high word.
  const double normal = __hiloint2double(__double2hiint(subnormal ? pivot * 0x1p108 : pivot), 0);
  const double estimate = arch::estimate_rsqrt(normal) * (subnormal ? 0x1p54 : 1.0);
  const double error = fma(-pivot * estimate, estimate, 1.0);
  const double inverse = fma(fma(0.375, error, 0.5), estimate * error, estimate);
  const double root = pivot * inverse;
  return {.value = pivot, .root = fma(fma(-root, root, pivot), 0.5 * inverse, root), .inverse_root = inverse};
}

}  // namespace batchol::detail
