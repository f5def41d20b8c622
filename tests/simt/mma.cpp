// The tensor cores, emulated. It is compiled once, optimised, because tests spend most of their time here.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include <batchol/arch/mma.cuh>

#include "runner.hpp"

namespace batchol::detail::arch {
namespace {

/// Calls `add(e, a, b)` with each of the eight pairs of factors of this lane's result e.
template <class T, class Add>
void for_each_term(const T (&a)[4], const T (&b)[2], Add add) {
  const T own[6] = {a[0], a[1], a[2], a[3], b[0], b[1]};
  const auto& lanes = simt::exchange(own, sizeof own);
  const auto held = [&](unsigned lane, unsigned index) {
    T value;
    std::memcpy(&value, &lanes[lane].bytes[index * sizeof(T)], sizeof(T));
    return value;
  };
  const unsigned lane = simt::built_ins.thread.x % simt::warp_size;
#pragma GCC unroll 8
  for (unsigned k = 0; k < 8; ++k) {
#pragma GCC unroll 4
    for (unsigned e = 0; e < 4; ++e) {
      const unsigned col = lane % 4 * 2 + e % 2;
      add(e, held(lane / 4 * 4 + k % 4, k / 4 * 2 + e / 2), held(col * 4 + k % 4, 4 + k / 4));
    }
  }
}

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

/// `std::trunc`, without its call, for an `x` that fits an `int` unless it is not finite.
double whole_part(double x) { return std::abs(x) < 0x1p31 ? static_cast<int>(x) : x; }

double power_of_two(int e) { return std::bit_cast<double>(static_cast<std::uint64_t>(e + 1023) << 52); }

}  // namespace

// As on an H100, ties go to even.
float nearest_tf32(float x) {
  const auto bits = std::bit_cast<std::uint32_t>(x);
  return std::isnan(x) ? x : tf32(std::bit_cast<float>(bits + 0xfff + (bits >> 13 & 1))).value;
}

// As on an H100, each term is cut 25 bits below the largest exponent among them, and then so is the sum to a `float`.
void mma(float (&c)[4], const float (&a)[4], const float (&b)[2]) {
  double terms[4][9];
  int count[4] = {};
  int largest[4];
  for (int e = 0; e < 4; ++e) {
    terms[e][count[e]++] = c[e];
    largest[e] = exponent(c[e]);
  }
  const Tf32 rows[4] = {tf32(a[0]), tf32(a[1]), tf32(a[2]), tf32(a[3])};
  const Tf32 columns[2] = {tf32(b[0]), tf32(b[1])};
  for_each_term(rows, columns, [&](unsigned e, Tf32 x, Tf32 y) {
    terms[e][count[e]++] = static_cast<double>(x.value) * y.value;
    largest[e] = std::max(largest[e], x.exponent + y.exponent);
  });
  for (int e = 0; e < 4; ++e) {
    const double scale = power_of_two(25 - largest[e]);
    double sum = 0;
    for (const double term : terms[e]) sum += whole_part(term * scale);
    c[e] = simt::truncated(sum / scale);
  }
}

void mma(double (&c)[4], const double (&a)[4], const double (&b)[2]) {
  for_each_term(a, b, [&](unsigned e, double x, double y) { c[e] = std::fma(x, y, c[e]); });
}

}  // namespace batchol::detail::arch
