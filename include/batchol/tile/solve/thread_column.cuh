// A right-hand side in one thread's registers.
#pragma once

#include <batchol/core/scalar.hpp>
#include <batchol/core/strided.hpp>

namespace batchol::detail {

/// The first column of `b`, of `n` elements, at most `Order`. `maybe_conj` is applied on the way in and on the way out.
template <Scalar T, int Order>
struct ThreadColumn {
  __device__ __forceinline__ void load(Strided<T> b, int n, ConjugateIf maybe_conj) {
#pragma unroll
    for (int row = 0; row < Order; ++row) x[row] = row < n ? maybe_conj(b(row, 0)) : T(0);
  }

  __device__ __forceinline__ void store(Strided<T> b, int n, ConjugateIf maybe_conj) const {
#pragma unroll
    for (int row = 0; row < Order; ++row) {
      if (row < n) b(row, 0) = maybe_conj(x[row]);
    }
  }

  T x[Order];
};

}  // namespace batchol::detail
