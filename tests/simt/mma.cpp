// The tensor cores, emulated. It is compiled once, optimised, because tests spend most of their time here.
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

float truncated(double x) {
  const auto nearest = static_cast<float>(x);
  return std::abs(nearest) > std::abs(x) ? std::bit_cast<float>(std::bit_cast<std::uint32_t>(nearest) - 1) : nearest;
}

}  // namespace

void mma(float (&c)[4], const float (&a)[4], const float (&b)[2]) {
  double sum[4] = {c[0], c[1], c[2], c[3]};
  for_each_term(a, b, [&](unsigned e, float x, float y) { sum[e] += tf32(x) * tf32(y); });
  for (int e = 0; e < 4; ++e) c[e] = truncated(sum[e]);
}

void mma(double (&c)[4], const double (&a)[4], const double (&b)[2]) {
  for_each_term(a, b, [&](unsigned e, double x, double y) { c[e] = std::fma(x, y, c[e]); });
}

}  // namespace batchol::detail::arch
