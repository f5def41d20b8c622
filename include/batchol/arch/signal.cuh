// Signals in shared memory, through which the warps of one block wait for each other.
#pragma once

#include <batchol/arch/shared_memory.cuh>

namespace batchol::detail::arch {

/// It opens once, when a number of warps have arrived. On sm_90 and newer it is an mbarrier, at which a waiting warp
/// takes no instruction slots, and otherwise a counter.
class Signal {
 public:
  static constexpr unsigned bytes = 8;

  __device__ __forceinline__ explicit Signal(unsigned address) : address_(address) {}

  /// One thread calls it, and a block barrier follows.
  __device__ __forceinline__ void expect(int arrivals) const {
#if __CUDA_ARCH__ >= 900
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address_), "r"(32 * arrivals) : "memory");
#else
    shared_at<int>(address_) = arrivals;
#endif
  }

  /// A whole warp calls it. Its lanes then see each other's writes, as does a warp that has waited.
  __device__ __forceinline__ void arrive() const {
    __syncwarp();
#if __CUDA_ARCH__ >= 900
    // Every lane arrives, or racecheck would not see that the others' writes are ordered too.
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address_) : "memory");
#else
    if (threadIdx.x % 32 == 0) asm volatile("red.release.cta.shared.add.s32 [%0], -1;" ::"r"(address_) : "memory");
#endif
  }

  /// A whole warp calls it.
  __device__ __forceinline__ void await() const {
#if __CUDA_ARCH__ >= 900
    asm volatile(
        "{ .reg .pred open; again: mbarrier.try_wait.parity.shared.b64 open, [%0], 0; @!open bra again; }" ::"r"(
            address_)
        : "memory");
#else
    for (;;) {
      int missing = 0;
      asm volatile("ld.acquire.cta.shared.s32 %0, [%1];" : "=r"(missing) : "r"(address_) : "memory");
      if (missing == 0) break;
    }
    __syncwarp();
#endif
  }

 private:
  unsigned address_;
};

}  // namespace batchol::detail::arch
