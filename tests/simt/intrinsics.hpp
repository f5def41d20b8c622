// CUDA's keywords, built-in variables and intrinsics for the host compiler. It is included before every source file.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <cuda_runtime_api.h>

#include "runner.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, misc-unused-using-decls)

#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __grid_constant__
#define __grid_constant__
// Left to itself, the host compiler is done in a fraction of the time.
#undef __forceinline__
#define __forceinline__ inline
// Only blocks that wait for others overlap, and those have no static shared memory.
#undef __shared__
#define __shared__ static

inline const uint3& threadIdx = simt::built_ins.thread;
inline const uint3& blockIdx = simt::built_ins.block;
inline const dim3& blockDim = simt::built_ins.threads;
inline const dim3& gridDim = simt::built_ins.blocks;

using std::fabs;
using std::fma;
using std::fmax;
using std::frexp;
using std::log;
using std::sqrt;
inline unsigned min(unsigned a, unsigned b) { return std::min(a, b); }
inline int min(int a, int b) { return std::min(a, b); }
inline int max(int a, int b) { return std::max(a, b); }

inline void __syncthreads() { simt::sync_block(); }
inline void __syncwarp() { simt::sync_warp(); }

template <class T>
  requires(sizeof(T) == 4 || sizeof(T) == 8)
T __shfl_sync(unsigned /*all_lanes*/, T value, int source, int width = simt::warp_size) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const unsigned lane = simt::built_ins.thread.x % simt::warp_size / width * width + source % width;
  return __builtin_bit_cast(T, static_cast<Bits>(simt::shuffle(__builtin_bit_cast(Bits, value), lane)));
}

inline unsigned __ballot_sync(unsigned /*all_lanes*/, int predicate) { return simt::ballot(predicate != 0); }

template <class Number>
Number atomicAdd(Number* sum, Number step) {
  return std::exchange(*sum, *sum + step);
}

inline void atomicMin(unsigned* least, unsigned value) { *least = std::min(*least, value); }

inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __ffs(int bits) { return bits == 0 ? 0 : std::countr_zero(static_cast<unsigned>(bits)) + 1; }
inline unsigned __float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
inline float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
inline int __double2hiint(double x) { return static_cast<int>(std::bit_cast<std::int64_t>(x) >> 32); }
inline int __double2loint(double x) { return static_cast<int>(std::bit_cast<std::int64_t>(x)); }
inline double __hiloint2double(int high, int low) {
  return std::bit_cast<double>(std::int64_t{high} << 32 | static_cast<unsigned>(low));
}
inline float __fmul_rz(float x, float y) { return simt::truncated(static_cast<double>(x) * y); }
inline float __frcp_rn(float x) { return 1 / x; }
inline double __drcp_rn(double x) { return 1 / x; }

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, misc-unused-using-decls)
