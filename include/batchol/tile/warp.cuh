// A thread's place in its warp and block, and exchange between lanes. Blocks are one-dimensional.
#pragma once

#include <batchol/base/callable.hpp>
#include <batchol/base/standard.hpp>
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

/// A place among `size` threads, or warps, that share a job.
struct Team {
  int rank;
  int size;
};

__device__ __forceinline__ Team block_threads() { return {thread_index(), thread_count()}; }
__device__ __forceinline__ Team block_warps() { return {warp_index(), warp_count()}; }

/// The grid calls `visit` once for each index below `count`.
template <Callable<std::int64_t> Visit>
__device__ __forceinline__ void for_each_in_grid(std::int64_t count, Visit visit) {
  const std::int64_t step = std::int64_t{gridDim.x} * blockDim.x;
  for (std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; index < count; index += step)
    visit(index);
}

/// The item of a group of `Lanes` lanes, where each group of the grid has one. Groups past the batch's end are not
/// `present`, but go through the motions on the first item, because the whole warp takes part in each exchange.
template <int Lanes>
struct GroupItem {
  __device__ __forceinline__ explicit GroupItem(std::int64_t count)
      : item(std::int64_t{blockIdx.x} * (blockDim.x / Lanes) + group), present(item < count) {
    if (!present) item = 0;
  }

  __device__ __forceinline__ bool leads() const { return present && lane == 0; }

  int group = static_cast<int>(threadIdx.x / Lanes);
  int lane = static_cast<int>(threadIdx.x % Lanes);
  std::int64_t item;
  bool present;
};

/// The `value` of lane `source`, within each group of `Lanes` neighbouring lanes. The whole warp calls it.
template <int Lanes, Scalar T>
__device__ __forceinline__ T broadcast(T value, int source) {
  if constexpr (Lanes == 1) {
    return value;
  } else if constexpr (ComplexScalar<T>) {
    const Real<T> real = broadcast<Lanes>(value.real(), source);
    return {real, broadcast<Lanes>(value.imag(), source)};
  } else {
    return __shfl_sync(all_lanes, value, source, Lanes);
  }
}

/// The sum of `value` over each group of `Lanes` lanes, for each of them. The whole warp calls it.
template <int Lanes, Scalar T>
__device__ __forceinline__ T sum_in_lanes(T value) {
#pragma unroll
  for (int step = 1; step < Lanes; step *= 2) value += broadcast<warp_size>(value, lane_index() ^ step);
  return value;
}

/// The same for the least value.
template <int Lanes>
__device__ __forceinline__ unsigned least_in_lanes(unsigned value) {
#pragma unroll
  for (int step = 1; step < Lanes; step *= 2) value = min(value, __shfl_sync(all_lanes, value, lane_index() ^ step));
  return value;
}

/// The 1-based first index below `count` for which `holds`, or 0. Each group of `Lanes` lanes asks its own question;
/// the whole warp calls it.
template <int Lanes = warp_size, Callable<int> Test>
__device__ __forceinline__ int first_index_where(int count, Test holds) {
  unsigned least = ~0U;
#pragma unroll 4
  for (int index = lane_index() % Lanes; index < count; index += Lanes) {
    if (holds(index)) least = min(least, static_cast<unsigned>(index));
  }
  return static_cast<int>(least_in_lanes<Lanes>(least) + 1);
}

}  // namespace batchol::detail
