// What the compiler cannot know by itself.
#pragma once

#include <batchol/base/standard.hpp>

namespace batchol::detail::arch {

/// Returns `value`, with its origin hidden, so that it stays in a register and is not worked out again at each use.
template <std::integral Integer>
__device__ __forceinline__ Integer keep(Integer value) {
  if constexpr (sizeof(Integer) == 8) {  // NOLINT(bugprone-branch-clone): the constraints differ
    asm volatile("" : "+l"(value));
  } else {
    asm volatile("" : "+r"(value));
  }
  return value;
}

/// Returns `pointer`, known to be into global memory. One that came out of a pointer array could point anywhere.
template <class T>
__device__ __forceinline__ T* in_global(T* pointer) {
  return static_cast<T*>(__cvta_global_to_generic(keep(__cvta_generic_to_global(pointer))));
}

/// Starts to bring the memory at `pointer` into the L2 cache.
__device__ __forceinline__ void prefetch(const void* pointer) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(pointer)));
}

}  // namespace batchol::detail::arch
