// What the compiler cannot know by itself.
#pragma once

#include <concepts>

#include <batchol/core/scalar.hpp>

namespace batchol::detail::arch {

/// Returns `value`, with its origin hidden, so that it stays in a register and is not worked out again at each use.
template <std::integral I>
__device__ __forceinline__ I keep(I value) {
  if constexpr (sizeof(I) == 8) {
    asm volatile("" : "+l"(value));
  } else {
    asm volatile("" : "+r"(value));
  }
  return value;
}

/// A store through a pointer that came out of a pointer array, which could point into any memory space.
template <Scalar T>
__device__ __forceinline__ void store_global(T* global, T value) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(global));
#endif
  *global = value;
}

}  // namespace batchol::detail::arch
