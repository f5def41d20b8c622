// How a block that factors one item passes over it.
#pragma once

#include <cstdint>

#include <batchol/ops/potrf/spec.hpp>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// Whether the block's `item`, of order `n`, has nothing to factor. If so, it has been reported.
template <Scalar T>
__device__ __forceinline__ bool reported_as_empty(const PotrfProblem<T>& problem, std::int64_t item, int n) {
  if (n <= 0 && thread_index() == 0) problem.report(item, n, 0);
  return n <= 0;
}

}  // namespace batchol::detail
