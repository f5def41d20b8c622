// A matrix whose rows lie in the registers of a group of lanes, and its factorization.
#pragma once

#include <batchol/core/scalar.hpp>
#include <batchol/device/arithmetic.cuh>
#include <batchol/device/warp.cuh>

namespace batchol::detail {

/// Factors the leading `Order` columns of a matrix held by `Lanes` neighbouring lanes: row i is `x[i / Lanes]` of lane
/// `i % Lanes`. Rows past `Order` are solved along the way. The whole warp calls it.
///
/// Entries above the diagonal may hold anything, before and after. The diagonal is the caller's to set: each lane is
/// told every pivot, through `on_pivot(column, pivot)`.
template <int Lanes, int Order, Subnormals Mode = Subnormals::work, Scalar T, int Slots, int Cols, class OnPivot>
  requires(Order <= Cols && Order <= Slots * Lanes)
__device__ __forceinline__ void factor_lane_rows(T (&x)[Slots][Cols], OnPivot on_pivot) {
  Real<T> diagonal = broadcast<Lanes>(real_part(x[0][0]), 0);
#pragma unroll
  for (int k = 0; k < Order; ++k) {
    const auto pivot = take_root<Mode>(diagonal);
#pragma unroll
    for (int slot = k / Lanes; slot < Slots; ++slot) x[slot][k] *= pivot.inverse_root;

    // The next pivot's owner has all that it takes, which keeps one shuffle out of the chain of pivots.
    if (const int next = k + 1; next < Order) {
      const T own = x[next / Lanes][k];
      diagonal = broadcast<Lanes>(real_part(minus_product(x[next / Lanes][next], own, own)), next % Lanes);
    }
#pragma unroll
    for (int col = k + 1; col < Order; ++col) {
      const T multiplier = broadcast<Lanes>(x[col / Lanes][k], col % Lanes);
#pragma unroll
      for (int slot = col / Lanes; slot < Slots; ++slot) {
        x[slot][col] = minus_product(x[slot][col], x[slot][k], multiplier);
      }
    }
    on_pivot(k, pivot);
  }
}

}  // namespace batchol::detail
