// Programmatic dependent launch: a kernel starts while the one before it still runs, which hides the launch latency.
#pragma once

#include <batchol/base/build.hpp>

namespace batchol::detail::arch {

inline constexpr int first_with_dependent_launch = 90;

/// Once every block has called it, or ended, the next launch may start if it is `Start::programmatic`.
__device__ __forceinline__ void launch_dependents() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Waits until the launch before this one has ended and its writes can be seen. In a programmatic launch some block
/// must call it, so that the end of this launch implies the end of those before it.
__device__ __forceinline__ void await_previous_launch() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

}  // namespace batchol::detail::arch
