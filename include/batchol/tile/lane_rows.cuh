// A matrix whose rows lie in the registers of a group of lanes, and its factorization.
#pragma once

#include <batchol/core/scalar.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// Shared memory through which a group's lanes see each finished column. One load brings 16 bytes where a shuffle
/// brings 4. Columns take turns in the two buffers, so that one barrier serves for each.
template <Scalar T, int Order>
struct alignas(16) ColumnExchange {
  T columns[2][Order];
};

/// Factors the leading `Order` columns of a matrix held by `Lanes` neighbouring lanes: row i is `x[i / Lanes]` of lane
/// `i % Lanes`. Rows past `Order` are solved along the way. The whole warp calls it.
///
/// Entries above the diagonal may hold anything, before and after. The diagonal is the caller's to set: each lane is
/// told every pivot, through `on_pivot(column, pivot)`.
template <int Lanes, int Order, Subnormals Mode = Subnormals::work, Scalar T, int Slots, int Cols, class OnPivot>
  requires(Order <= Cols && Order <= Slots * Lanes)
__device__ __forceinline__ void factor_lane_rows(T (&x)[Slots][Cols], ColumnExchange<T, Order>& exchange,
                                                 OnPivot on_pivot) {
  Real<T> diagonal = broadcast<Lanes>(real_part(x[0][0]), 0);
#pragma unroll
  for (int k = 0; k < Order; ++k) {
    const auto pivot = take_root<Mode>(diagonal);
#pragma unroll
    for (int slot = k / Lanes; slot < Slots; ++slot) x[slot][k] *= pivot.inverse_root;

    // The next pivot's owner has all that it takes, which keeps the exchange out of the chain of pivots.
    if (const int next = k + 1; next < Order) {
      const T own = x[next / Lanes][k];
      diagonal = broadcast<Lanes>(real_part(minus_product(x[next / Lanes][next], own, own)), next % Lanes);
    }
    if constexpr (Lanes > 1) {
#pragma unroll
      for (int slot = (k + 1) / Lanes; slot < Slots; ++slot) {
        const int row = slot * Lanes + (lane_index() & (Lanes - 1));
        if (k + 1 < Order && row < Order) exchange.columns[k % 2][row] = x[slot][k];
      }
      __syncwarp();
    }
#pragma unroll
    for (int col = k + 1; col < Order; ++col) {
      const T multiplier = Lanes > 1 ? exchange.columns[k % 2][col] : x[col / Lanes][k];
#pragma unroll
      for (int slot = col / Lanes; slot < Slots; ++slot) {
        x[slot][col] = minus_product(x[slot][col], x[slot][k], multiplier);
      }
    }
    on_pivot(k, pivot);
  }
}

}  // namespace batchol::detail
