// A block's factorization of a matrix whose whole triangle fits shared memory.
#pragma once

#include <concepts>

#include <batchol/tile/copy/triangle_copy.cuh>
#include <batchol/tile/factor/panel_factor.cuh>
#include <batchol/tile/factor/triangle_traffic.cuh>

namespace batchol::detail {

/// The block factors a matrix of order `n` > 0, which also stays in `triangle`. It does not end in a barrier.
template <Scalar T>
__device__ __forceinline__ void factor_on_chip(Matrix<const T> a, Matrix<T> l, int n, bool in_place,
                                               Panel<T, true> triangle, int& info) {
  const int size = round_up(n, strip_width);
  if constexpr (std::same_as<T, float>) {
    // It is short of instruction slots, not of time to wait in, and moving all at once takes fewer.
    load_triangle(a, n, triangle);
    __syncthreads();
    factor_panel(triangle, size, size);
    store_triangle(l, n, triangle);
  } else {
    const TriangleTraffic<T> traffic(a, l, n, in_place, triangle);
    __syncthreads();
    factor_strips(triangle, size, size, traffic);
    traffic.finish();
  }
  report_pivots(triangle, 0, n, info);
}

}  // namespace batchol::detail
