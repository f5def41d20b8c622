// Copies from global to shared memory that pass by the registers. Before sm_80 they are plain copies.
#pragma once

#include <batchol/core/scalar.hpp>

namespace batchol::detail::arch {

/// Starts a copy of one element. `*shared` is undefined until `wait_for_copies` has covered it.
template <Scalar T>
__device__ __forceinline__ void copy_async(T* shared, const T* global) {
#if __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(global), "n"(sizeof(T)) : "memory");
#else
  *shared = *global;
#endif
}

/// Closes a group: the copies that this thread has started since the last one.
__device__ __forceinline__ void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all of this thread's groups but the newest `Pending`. Other threads need a barrier as well.
template <int Pending>
__device__ __forceinline__ void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

}  // namespace batchol::detail::arch
