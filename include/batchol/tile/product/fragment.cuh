// Operands of the tensor cores, and their full-precision product for every scalar.
#pragma once

#include <batchol/arch/mma.cuh>
#include <batchol/core/scalar.hpp>

namespace batchol::detail {

/// How the high part of a `float` is rounded.
enum class Split {
  to_nearest,
  /// A quarter of a unit up and down in turn. The product of two low parts is dropped, and if both operands were
  /// rounded alike, it would have one sign all along a sum of squares.
  dithered,
  /// Roughly to nearest, and never to infinity. A factor needs no such care: its entries are roots.
  saturating
};

/// A lane's `N` elements of an operand, in the form that `multiply` takes.
template <Scalar T, int N>
struct Fragment;

template <int N>
struct Fragment<double, N> {
  double value[N];

  __device__ __forceinline__ void set(int e, double x, Split /*split*/) { value[e] = x; }
};

/// A `float` is the sum of two TF32 numbers. Rounding the high part, not cutting it, leaves the error unbiased.
template <int N>
struct Fragment<float, N> {
  float high[N];
  float low[N];

  __device__ __forceinline__ void set(int e, float x, Split split) {
    constexpr unsigned unit = 0x2000;  // of a TF32 number's last place
    const unsigned dither = e < N / 2 ? unit / 4 : 3 * unit / 4;
    const unsigned raised =
        split == Split::saturating ? __float_as_uint(__fmul_rz(x, 1 + 0x1p-11F)) : __float_as_uint(x) + dither;
    high[e] = split == Split::to_nearest ? arch::nearest_tf32(x) : __uint_as_float(raised & ~(unit - 1));
    low[e] = x - high[e];
  }
};

template <RealScalar R, int N>
struct Fragment<cuda::std::complex<R>, N> {
  Fragment<R, N> real, imag, minus_imag;

  __device__ __forceinline__ void set(int e, cuda::std::complex<R> z, Split split) {
    real.set(e, z.real(), split);
    imag.set(e, z.imag(), split);
    minus_imag.set(e, -z.imag(), split);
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

/// Sets `c` to the sum of two such products.
__device__ __forceinline__ void multiply(double (&c)[4], const Fragment<double, 4>& a, const Fragment<double, 2>& b,
                                         const Fragment<double, 4>& next_a, const Fragment<double, 2>& next_b) {
#pragma unroll
  for (double& element : c) element = 0;
  arch::mma(c, a.value, b.value, next_a.value, next_b.value);
}

/// Only the last two of the six sums are large enough for their truncation to matter.
__device__ __forceinline__ void multiply(float (&c)[4], const Fragment<float, 4>& a, const Fragment<float, 2>& b,
                                         const Fragment<float, 4>& next_a, const Fragment<float, 2>& next_b) {
#pragma unroll
  for (float& element : c) element = 0;
  arch::mma(c, a.low, b.high);
  arch::mma(c, a.high, b.low);
  arch::mma(c, next_a.low, next_b.high);
  arch::mma(c, next_a.high, next_b.low);
  arch::mma(c, next_a.high, next_b.high);
  arch::mma(c, a.high, b.high);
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
