// The elements above a matrix's diagonal.
#pragma once

#include <batchol/arch/hints.cuh>
#include <batchol/core/matrix.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// The team sets the elements above the diagonal to zero, in rows of `Lanes` threads that run along memory.
template <int Lanes, Scalar T>
__device__ __forceinline__ void clear_above_diagonal(Matrix<T> matrix, int n, Team team) {
  const bool down = matrix.layout() == Layout::col_major;
#pragma unroll 1
  for (int line = team.rank / Lanes; line < n; line += team.size / Lanes) {
    T* const line_start = arch::in_global(matrix.data()) + line * matrix.ld();
#pragma unroll 1
    for (int along = (down ? 0 : line + 1) + team.rank % Lanes; along < (down ? line : n); along += Lanes) {
      line_start[along * matrix.step()] = T(0);
    }
  }
}

}  // namespace batchol::detail
