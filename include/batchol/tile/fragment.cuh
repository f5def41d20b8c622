// Operands of the tensor cores, and their full-precision product for every scalar.
#pragma once

#include <batchol/arch/mma.cuh>
#include <batchol/core/scalar.hpp>

namespace batchol::detail {

/// A lane's `N` elements of an operand, in the form that `multiply_add` takes.
template <Scalar T, int N>
struct Fragment;

template <int N>
struct Fragment<double, N> {
  double value[N];

  __device__ __forceinline__ void set(int e, double x) { value[e] = x; }
};

/// A `float` is the sum of two TF32 numbers. Rounding the high part, not cutting it, leaves the error unbiased.
template <int N>
struct Fragment<float, N> {
  float high[N];
  float low[N];

  __device__ __forceinline__ void set(int e, float x) {
    high[e] = __uint_as_float((__float_as_uint(x) + 0x1000U) & 0xffffe000U);
    low[e] = x - high[e];
  }
};

template <RealScalar R, int N>
struct Fragment<cuda::std::complex<R>, N> {
  Fragment<R, N> real, imag, minus_imag;

  __device__ __forceinline__ void set(int e, cuda::std::complex<R> z) {
    real.set(e, z.real());
    imag.set(e, z.imag());
    minus_imag.set(e, -z.imag());
  }
};

/// c += a conj(b)
__device__ __forceinline__ void multiply_add(double (&c)[4], const Fragment<double, 4>& a,
                                             const Fragment<double, 2>& b) {
  arch::mma(c, a.value, b.value);
}

/// A tensor core truncates its sums, which over a long product costs tens of roundoffs. So it starts from zero each
/// time, smallest terms first, and an ordinary addition accumulates.
__device__ __forceinline__ void multiply_add(float (&c)[4], const Fragment<float, 4>& a, const Fragment<float, 2>& b) {
  float product[4] = {};
  arch::mma(product, a.low, b.high);
  arch::mma(product, a.high, b.low);
  arch::mma(product, a.high, b.high);
#pragma unroll
  for (int e = 0; e < 4; ++e) c[e] += product[e];
}

template <ComplexScalar T>
__device__ __forceinline__ void multiply_add(T (&c)[4], const Fragment<T, 4>& a, const Fragment<T, 2>& b) {
  Real<T> real[4] = {c[0].real(), c[1].real(), c[2].real(), c[3].real()};
  Real<T> imag[4] = {c[0].imag(), c[1].imag(), c[2].imag(), c[3].imag()};
  multiply_add(real, a.real, b.real);
  multiply_add(imag, a.imag, b.real);
  multiply_add(real, a.imag, b.imag);
  multiply_add(imag, a.real, b.minus_imag);
#pragma unroll
  for (int e = 0; e < 4; ++e) c[e] = {real[e], imag[e]};
}

}  // namespace batchol::detail
