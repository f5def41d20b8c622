// What the retries of a block or more share.
#pragma once

#include <batchol/core/strided.hpp>
#include <batchol/ops/potrf_jitter/shifts.hpp>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// `largest_diagonal`, for a whole warp.
template <Scalar T>
__device__ __forceinline__ Real<T> warp_largest_diagonal(Matrix<const T> a, int n) {
  Real<T> largest = largest_diagonal(a, n, lane_index(), warp_size);
#pragma unroll
  for (int bit = 1; bit < warp_size; bit *= 2)
    largest = fmax(largest, __shfl_sync(all_lanes, largest, lane_index() ^ bit));
  return largest;
}

/// The `warps` copy the lower triangle of A, with its diagonal shifted, to `l`.
template <Scalar T>
__device__ __forceinline__ void copy_shifted(Matrix<const T> a, Matrix<T> l, int n, Shift<Real<T>> shift, Team warps) {
  constexpr int in_flight = 4;
  const bool down = l.layout() == Layout::col_major;
  const Strided<const T> from = down ? strided(a) : strided(a).transposed();
  const Strided<T> to = strided(l).as_lines();
  for (int line = warps.rank; line < n; line += warps.size) {
    const int end = down ? n : line + 1;
    for (int first = (down ? line : 0) + lane_index(); first < end; first += in_flight * warp_size) {
      T x[in_flight] = {};
#pragma unroll
      for (int k = 0; k < in_flight; ++k) {
        if (first + k * warp_size < end) x[k] = from(first + k * warp_size, line);
      }
#pragma unroll
      for (int k = 0; k < in_flight; ++k) {
        const int along = first + k * warp_size;
        if (along < end) to(along, line) = along == line ? T(shift(real_part(x[k]))) : x[k];
      }
    }
  }
}

}  // namespace batchol::detail
