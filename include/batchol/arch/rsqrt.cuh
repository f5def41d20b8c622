// The special-function unit's estimates of 1 / sqrt(x).
#pragma once

#include <batchol/base/build.hpp>

namespace batchol::detail::arch {

/// Good to 22 bits. A subnormal `x` counts as zero only if the program is compiled to flush subnormals.
__device__ __forceinline__ float estimate_rsqrt(float x) { return rsqrtf(x); }

/// The same in three instructions fewer, where a subnormal `x` may count as zero.
__device__ __forceinline__ float estimate_normal_rsqrt(float x) {
  float estimate = 0;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
  return estimate;
}

/// Good to 20 bits. A subnormal `x` counts as zero.
__device__ __forceinline__ double estimate_rsqrt(double x) {
  double estimate = 0;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  return estimate;
}

}  // namespace batchol::detail::arch
