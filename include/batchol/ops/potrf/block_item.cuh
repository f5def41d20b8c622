// How a block that factors one item begins.
#pragma once

#include <cstdint>

#include <batchol/arch/dependent_launch.cuh>
#include <batchol/ops/potrf/part.hpp>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// Whether the block's `item`, of order `n`, has nothing to factor. If so, it has been reported.
template <Scalar T>
__device__ __forceinline__ bool reported_as_empty(const PotrfPart<T>& problem, std::int64_t item, int n) {
  if (n <= 0 && thread_index() == 0) problem.report(item, n, 0);
  return n <= 0;
}

/// The order of the item of a kernel that has a block for each, or 0 if there is nothing to factor. Classes of orders
/// share no item, so the next one may start at once.
template <Scalar T>
__device__ __forceinline__ int begin_block_item(const PotrfPart<T>& problem) {
  if (problem.orders.is_class) arch::launch_dependents();
  const int n = problem.order(blockIdx.x);
  return reported_as_empty(problem, blockIdx.x, n) ? 0 : n;
}

}  // namespace batchol::detail
