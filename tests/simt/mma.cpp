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
  for (unsigned k = 0; k < 8; ++k) {
    for (unsigned e = 0; e < 4; ++e) {
      const unsigned col = lane % 4 * 2 + e % 2;
      add(e, held(lane / 4 * 4 + k % 4, k / 4 * 2 + e / 2), held(col * 4 + k % 4, 4 + k / 4));
    }
  }
}

double tf32(float x) { return std::bit_cast<float>(std::bit_cast<std::uint32_t>(x) & 0xffffe000U); }

/// Far below that of any number, for zero.
int exponent(double x) {
  return x == 0 ? -400 : std::max(-126, static_cast<int>(std::bit_cast<std::uint64_t>(x) >> 52 & 2047) - 1023);
}

double power_of_two(int e) { return std::bit_cast<double>(static_cast<std::uint64_t>(e + 1023) << 52); }

}  // namespace

// As on an H100, each term is cut 25 bits below the largest exponent among them, and then so is the sum to a `float`.
void mma(float (&c)[4], const float (&a)[4], const float (&b)[2]) {
  double terms[4][9];
  int count[4] = {};
  int largest[4];
  for (int e = 0; e < 4; ++e) {
    terms[e][count[e]++] = c[e];
    largest[e] = exponent(c[e]);
  }
  for_each_term(a, b, [&](unsigned e, float x, float y) {
    terms[e][count[e]++] = tf32(x) * tf32(y);
    largest[e] = std::max(largest[e], exponent(x) + exponent(y));
  });
  for (int e = 0; e < 4; ++e) {
    const double scale = power_of_two(25 - largest[e]);
    double sum = 0;
    for (const double term : terms[e]) sum += std::trunc(term * scale);
    c[e] = simt::truncated(sum / scale);
  }
}

void mma(double (&c)[4], const double (&a)[4], const double (&b)[2]) {
  for_each_term(a, b, [&](unsigned e, double x, double y) { c[e] = std::fma(x, y, c[e]); });
}

}  // namespace batchol::detail::arch
