// The shared memory that a kernel is given at its launch.
#pragma once

#include <batchol/arch/hints.cuh>

namespace batchol::detail::arch {

extern __shared__ int4 launch_shared_memory[];

/// The block's dynamic shared memory, aligned to 16 bytes. Only a kernel calls this, and hands the memory down.
template <class T>
__device__ __forceinline__ T* dynamic_shared() {
  // On sm_90 the address takes three instructions to form.
  const unsigned address = keep(static_cast<unsigned>(__cvta_generic_to_shared(launch_shared_memory)));
  return static_cast<T*>(__builtin_assume_aligned(__cvta_shared_to_generic(address), 16));
}

}  // namespace batchol::detail::arch
