// The tensor cores, emulated. It is compiled once, optimised, because tests spend most of their time here.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include <batchol/arch/mma.cuh>

#include "runner.hpp"

namespace batchol::detail::arch {
namespace {

/// The operands of a lane's four results: result e is the sum over k of `a[k][e / 2] * b[k][e % 2]`.
template <class T>
struct Factors {
  T a[8][2], b[8][2];

  Factors(const T (&own_a)[4], const T (&own_b)[2]) {
    const auto bits = [](T x) { return std::bit_cast<std::uint64_t>(x); };
    const simt::Parcels& lanes = simt::exchange(
        {bits(own_a[0]), bits(own_a[1]), bits(own_a[2]), bits(own_a[3]), bits(own_b[0]), bits(own_b[1])});
    const unsigned lane = simt::built_ins.thread.x % simt::warp_size;
#pragma GCC unroll 16
    for (unsigned index = 0; index < 16; ++index) {
      const unsigned k = index / 2;
      const unsigned half = index % 2;
      a[k][half] = std::bit_cast<T>(lanes[lane / 4 * 4 + k % 4][k / 4 * 2 + half]);
      b[k][half] = std::bit_cast<T>(lanes[(lane % 4 * 2 + half) * 4 + k % 4][4 + k / 4]);
    }
  }
};

/// Far below that of any number, for zero.
int exponent(double x) {
  return x == 0 ? -400 : std::max(-126, static_cast<int>(std::bit_cast<std::uint64_t>(x) >> 52 & 2047) - 1023);
}

/// A `float` as the tensor cores read it.
struct Tf32 {
  float value;
  int exponent;
};

Tf32 tf32(float x) { return {std::bit_cast<float>(std::bit_cast<std::uint32_t>(x) & 0xffffe000U), exponent(x)}; }

double power_of_two(int e) { return std::bit_cast<double>(static_cast<std::uint64_t>(e + 1023) << 52); }

}  // namespace

// As on an H100, ties go to even.
float nearest_tf32(float x) {
  const auto bits = std::bit_cast<std::uint32_t>(x);
  return std::isnan(x) ? x : tf32(std::bit_cast<float>(bits + 0xfff + (bits >> 13 & 1))).value;
}

// As on an H100, each term is cut 25 bits below the largest exponent among them, and then so is the sum to a `float`.
void mma(float (&c)[4], const float (&a)[4], const float (&b)[2]) {
  const Factors<Tf32> factors({tf32(a[0]), tf32(a[1]), tf32(a[2]), tf32(a[3])}, {tf32(b[0]), tf32(b[1])});
#pragma GCC unroll 4
  for (int e = 0; e < 4; ++e) {
    int largest = exponent(c[e]);
    double terms[8];
    double uncut = c[e];
#pragma GCC unroll 8
    for (int k = 0; k < 8; ++k) {
      const Tf32 x = factors.a[k][e / 2];
      const Tf32 y = factors.b[k][e % 2];
      terms[k] = static_cast<double>(x.value) * y.value;
      uncut += terms[k];
      largest = std::max(largest, x.exponent + y.exponent);
    }
    if (!std::isfinite(uncut)) {
      c[e] = static_cast<float>(uncut);
      continue;
    }
    const double scale = power_of_two(25 - largest);
    int sum = static_cast<int>(c[e] * scale);
#pragma GCC unroll 8
    for (const double term : terms) sum += static_cast<int>(term * scale);
    c[e] = simt::truncated(sum * power_of_two(largest - 25));
  }
}

void mma(double (&c)[4], const double (&a)[4], const double (&b)[2]) {
  const Factors<double> factors(a, b);
  for (int k = 0; k < 8; ++k) {
    for (int e = 0; e < 4; ++e) c[e] = std::fma(factors.a[k][e / 2], factors.b[k][e % 2], c[e]);
  }
}

}  // namespace batchol::detail::arch
