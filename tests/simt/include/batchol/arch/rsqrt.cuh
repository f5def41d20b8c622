// Stands in for arch/rsqrt.cuh, with estimates that are about as poor as the hardware's.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include <batchol/base/build.hpp>

namespace batchol::detail::arch {

inline float estimate_rsqrt(float x) {
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(static_cast<float>(1 / std::sqrt(double{x}))) & ~1U);
}

inline float estimate_normal_rsqrt(float x) { return estimate_rsqrt(std::fpclassify(x) == FP_SUBNORMAL ? 0 : x); }

inline double estimate_rsqrt(double x) {
  const double exact = 1 / std::sqrt(std::fpclassify(x) == FP_SUBNORMAL ? 0 : x);
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(exact) >> 32 << 32);
}

}  // namespace batchol::detail::arch
