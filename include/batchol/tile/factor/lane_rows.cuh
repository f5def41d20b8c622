// A matrix whose rows lie in the registers of a group of lanes, and its factorization.
#pragma once

#include <batchol/core/scalar.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/layout/column_exchange.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// Factors the leading `Order` columns of a matrix held by `Lanes` neighbouring lanes: row i is `x[i / Lanes]` of lane
/// `i % Lanes`. Rows past `Order` are solved along the way. The whole warp calls it.
///
/// Entries above the diagonal may hold anything, before and after. The diagonal is the caller's to set: each lane is
/// told every pivot, through `on_pivot(column, pivot)`. The columns before `First`, a whole group, are done already.
template <int Lanes, int Order, Subnormals Mode = Subnormals::work, int First = 0, Scalar T, int Slots, int Cols,
          class OnPivot>
  requires(Order <= Cols && Order <= Slots * Lanes)
__device__ __forceinline__ void factor_lane_rows(T (&x)[Slots][Cols], ColumnExchange<T, Order>& exchange,
                                                 OnPivot on_pivot) {
  constexpr int end = First + summed_terms < Order ? First + summed_terms : Order;
  constexpr int least_summed = end > first_summed_column ? end : first_summed_column;
  constexpr int first_summed = least_summed < Order ? least_summed : Order;
  const auto finished = [&](int row, int k) {
    return Lanes > 1 ? exchange.columns[k % exchange.buffers][row] : x[row / Lanes][k];
  };

  Real<T> diagonal = broadcast<Lanes>(real_part(x[First / Lanes][First]), First % Lanes);
#pragma unroll
  for (int k = First; k < end; ++k) {
    const auto pivot = take_root<Mode>(diagonal);
#pragma unroll
    for (int slot = k / Lanes; slot < Slots; ++slot) x[slot][k] *= pivot.inverse_root;

    // The next pivot's owner has all that it takes, which keeps the exchange out of the chain of pivots.
    if (const int next = k + 1; next < end) {
      const T own = x[next / Lanes][k];
      diagonal = broadcast<Lanes>(real_part(minus_product(x[next / Lanes][next], own, own)), next % Lanes);
    }
    if constexpr (Lanes > 1) {
#pragma unroll
      for (int slot = (k + 1) / Lanes; slot < Slots; ++slot) {
        const int row = slot * Lanes + (lane_index() & (Lanes - 1));
        if (k + 1 < Order && row < Order) exchange.columns[k % exchange.buffers][row] = x[slot][k];
      }
      __syncwarp();
    }
#pragma unroll
    for (int col = k + 1; col < first_summed; ++col) {
      const T multiplier = finished(col, k);
#pragma unroll
      for (int slot = col / Lanes; slot < Slots; ++slot)
        x[slot][col] = minus_product(x[slot][col], x[slot][k], multiplier);
    }
    on_pivot(k, pivot);
  }

  if constexpr (end < Order) {
#pragma unroll
    for (int col = first_summed; col < Order; ++col) {
#pragma unroll
      for (int slot = col / Lanes; slot < Slots; ++slot) {
        T sum = 0;  // last first, since in a typical covariance matrix the last terms are the smallest
#pragma unroll
        for (int k = end - 1; k >= First; --k) sum = plus_product(sum, x[slot][k], finished(col, k));
        x[slot][col] -= sum;
      }
    }
    if (Lanes > 1 && first_summed < Order) __syncwarp();  // The next group takes the same buffers.
    factor_lane_rows<Lanes, Order, Mode, end>(x, exchange, on_pivot);
  }
}

}  // namespace batchol::detail
