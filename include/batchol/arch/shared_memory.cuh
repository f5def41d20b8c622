// Shared memory, and its 32-bit addresses.
#pragma once

#include <batchol/arch/hints.cuh>

namespace batchol::detail::arch {

extern __shared__ int4 launch_shared_memory[];

/// The block's dynamic shared memory, aligned to 16 bytes. Only a kernel calls this, and hands the memory down.
template <class T>
__device__ __forceinline__ T* dynamic_shared() {
  return reinterpret_cast<T*>(launch_shared_memory);
}

/// Arithmetic on such an address takes one instruction, where a pointer's takes two or three. On sm_90 forming it
/// takes three more, so it is kept.
__device__ __forceinline__ unsigned shared_address(const void* pointer) {
  return keep(static_cast<unsigned>(__cvta_generic_to_shared(pointer)));
}

template <class T>
__device__ __forceinline__ T& shared_at(unsigned address) {
  return *static_cast<T*>(__cvta_shared_to_generic(address));
}

}  // namespace batchol::detail::arch
