// Counters in global memory, through which the blocks of one launch wait for each other.
#pragma once

#include <batchol/base/build.hpp>

namespace batchol::detail::arch {

/// A whole warp calls it, and its first lane gets the counter's value, which it raises by one.
__device__ __forceinline__ int take_ticket(int* counter) { return threadIdx.x % 32 == 0 ? atomicAdd(counter, 1) : 0; }

/// What the flag's writer wrote before it can be read after this.
__device__ __forceinline__ int load_acquire(const int* flag) {
  int value = 0;
  asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(__cvta_generic_to_global(flag)) : "memory");
  return value;
}

/// A whole warp calls it, and sets the flag after all that its lanes have written, or have seen at a barrier.
__device__ __forceinline__ void store_release(int* flag, int value) {
  __syncwarp();
  if (threadIdx.x % 32 != 0) return;
  asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(__cvta_generic_to_global(flag)), "r"(value) : "memory");
}

/// A whole warp calls it between two looks at a flag.
__device__ __forceinline__ void pause() { __nanosleep(20); }

}  // namespace batchol::detail::arch
