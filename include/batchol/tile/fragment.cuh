// Operands of the tensor cores, and their full-precision product for every scalar.
#pragma once

#include <batchol/arch/mma.cuh>
#include <batchol/core/scalar.hpp>

namespace batchol::detail {

/// Which numbers a fragment must hold. A factor's entries are far from the largest, being no larger than its root.
enum class Span { factor, whole_range };

/// A lane's `N` elements of an operand, in the form that `multiply` takes.
template <Scalar T, int N>
struct Fragment;

template <int N>
struct Fragment<double, N> {
  double value[N];

  __device__ __forceinline__ void set(int e, double x, Span /*span*/) { value[e] = x; }
};

/// A `float` is the sum of two TF32 numbers. Rounding the high part, not cutting it, leaves the error unbiased.
template <int N>
struct Fragment<float, N> {
  float high[N];
  float low[N];

  __device__ __forceinline__ void set(int e, float x, Span span) {
    const bool would_overflow = span == Span::whole_range && fabs(x) >= 0x1p127F;
    high[e] = __uint_as_float((__float_as_uint(x) + (would_overflow ? 0 : 0x1000U)) & 0xffffe000U);
    low[e] = x - high[e];
  }
};

template <RealScalar R, int N>
struct Fragment<cuda::std::complex<R>, N> {
  Fragment<R, N> real, imag, minus_imag;

  __device__ __forceinline__ void set(int e, cuda::std::complex<R> z, Span span) {
    real.set(e, z.real(), span);
    imag.set(e, z.imag(), span);
    minus_imag.set(e, -z.imag(), span);
  }
};

/// Sets `c` to a conj(b), or with `Accumulate` adds that.
template <bool Accumulate = false>
__device__ __forceinline__ void multiply(double (&c)[4], const Fragment<double, 4>& a, const Fragment<double, 2>& b) {
#pragma unroll
  for (double& element : c) element = Accumulate ? element : 0;
  arch::mma(c, a.value, b.value);
}

/// A tensor core truncates its sums. So it starts from zero, smallest terms first, and an ordinary addition
/// accumulates.
template <bool Accumulate = false>
__device__ __forceinline__ void multiply(float (&c)[4], const Fragment<float, 4>& a, const Fragment<float, 2>& b) {
  float product[4] = {};
  arch::mma(product, a.low, b.high);
  arch::mma(product, a.high, b.low);
  arch::mma(product, a.high, b.high);
#pragma unroll
  for (int e = 0; e < 4; ++e) c[e] = Accumulate ? c[e] + product[e] : product[e];
}

template <ComplexScalar T>
__device__ __forceinline__ void multiply(T (&c)[4], const Fragment<T, 4>& a, const Fragment<T, 2>& b) {
  Real<T> real[4] = {};
  Real<T> imag[4] = {};
  multiply(real, a.real, b.real);
  multiply(imag, a.imag, b.real);
  multiply<true>(real, a.imag, b.imag);
  multiply<true>(imag, a.real, b.minus_imag);
#pragma unroll
  for (int e = 0; e < 4; ++e) c[e] = {real[e], imag[e]};
}

}  // namespace batchol::detail
