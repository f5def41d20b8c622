// A warp's substitution on one vector in shared memory, with a triangle that is all there.
#pragma once

#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/solve/panel_solve.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// x conj(y), for the eight elements y of a strip's row.
template <Scalar T>
__device__ __forceinline__ T strip_dot(const T (&x)[strip_width], Strip<T> strip, int row) {
  T y[strip_width];
  strip.read(row, 0, y);
  T sum = -T(0);
#pragma unroll
  for (int k = strip_width - 1; k >= 0; --k) sum = plus_product(sum, x[k], y[k]);
  return sum;
}

/// A warp solves with conj(L) going forward, or with L^T going backward, for a `row` of `vectors`. It takes 32
/// equations at a time, one in each lane. `size` is a multiple of 8.
template <Direction Way, Scalar T, OperandRule Top, bool Packed>
__device__ __forceinline__ void substitute_in_warp(Panel<T, true> l, int size, const Top& top, Panel<T, Packed> vectors,
                                                   int row) {
  constexpr bool forward = Way == Direction::forward;
  const auto strip_at = [&](int position) { return forward ? position : size - strip_width - position; };
#pragma unroll 1
  for (int done = 0; done < size; done += warp_size) {
    const int position = min(done + lane_index(), size - 1);
    const int k = forward ? position : size - 1 - position;
    // In a strip that comes after the lane's equation, others stand in for them.
    const auto read_coefficients = [&](int col, T(&coefficients)[strip_width]) {
      if constexpr (forward) {
        l.strip(col).read(max(k, col), 0, coefficients);
      } else {
        const int own = k & -strip_width;
        Transposed<T>{l.strip(own).from_row(max(col, own))}.read(k % strip_width, 0, coefficients);
#pragma unroll
        for (T& coefficient : coefficients) coefficient = conjugate(coefficient);
      }
    };
    T x = vectors(row, k);
#pragma unroll 2
    for (int solved = 0; solved < done; solved += strip_width) {
      T coefficients[strip_width];
      read_coefficients(strip_at(solved), coefficients);
      x -= conjugate(strip_dot(coefficients, vectors.strip(strip_at(solved)), row));
    }
    __syncwarp();  // The first lane is about to write over what the others have read.
    const T diagonal = forward ? l(k, k) : conjugate(l(k, k));
    // A lane whose equation is solved goes on with any coefficients, since its unknown has been passed on.
#pragma unroll
    for (int lane = 0; lane < warp_size; lane += strip_width) {
      if (done + lane >= size) continue;
      T coefficients[strip_width];
      T known[strip_width];
      read_coefficients(strip_at(done + lane), coefficients);
#pragma unroll
      for (int e = 0; e < strip_width; ++e) {
        const int j = forward ? e : strip_width - 1 - e;
        known[j] = broadcast<warp_size>(top.divide(x, diagonal, l, k & -strip_width, k % strip_width), lane + e);
        x = minus_product(x, known[j], coefficients[j]);
      }
      if (lane_index() == 0) vectors.strip(strip_at(done + lane)).write(row, 0, known);
    }
    __syncwarp();
  }
}

}  // namespace batchol::detail
