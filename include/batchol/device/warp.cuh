// A thread's place in its warp and block, and exchange between lanes. Blocks are one-dimensional.
#pragma once

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;

__device__ __forceinline__ int thread_index() { return static_cast<int>(threadIdx.x); }
__device__ __forceinline__ int thread_count() { return static_cast<int>(blockDim.x); }
__device__ __forceinline__ int lane_index() { return thread_index() & (warp_size - 1); }
__device__ __forceinline__ int warp_count() { return static_cast<int>(blockDim.x / warp_size); }

/// The shuffle tells the compiler that all lanes agree, so that branches on the result need no reconvergence.
__device__ __forceinline__ int warp_index() {
  return __shfl_sync(all_lanes, static_cast<int>(threadIdx.x / warp_size), 0);
}

/// The `value` of lane `source`, within each group of `Lanes` neighbouring lanes. The whole warp calls it.
template <int Lanes, RealScalar T>
__device__ __forceinline__ T broadcast(T value, int source) {
  if constexpr (Lanes == 1) {
    return value;
  } else {
    return __shfl_sync(all_lanes, value, source, Lanes);
  }
}

}  // namespace batchol::detail
