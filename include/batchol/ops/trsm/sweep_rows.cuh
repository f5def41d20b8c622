// 32 rows of a few right-hand sides in shared memory: what `Sweep` and `Wavefront` are made of.
#pragma once

#include <cstdint>

#include <batchol/ops/trsm/problem.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/copy/tile_stream.cuh>
#include <batchol/tile/layout/strip.cuh>
#include <batchol/tile/solve/lane_columns.cuh>

namespace batchol::detail {

inline constexpr int sweep_most_warps = 16;

/// 32 rows of the right-hand sides.
template <Scalar T, int Columns>
struct alignas(16) SweepRows {
  T x[warp_size][Columns];
};

/// A warp takes the share of the `known` unknowns out of 32 equations, whose coefficients are a tile.
template <Scalar T, int Columns>
__device__ __forceinline__ void sweep_update(SquareTile<T> tile, const SweepRows<T, Columns>& known,
                                             SweepRows<T, Columns>& rows) {
  T sum[Columns] = {};
#pragma unroll
  for (int first = 0; first < warp_size; first += strip_width) {
    T l[strip_width];
    tile.strip(first).read(lane_index(), 0, l);
#pragma unroll
    for (int e = 0; e < strip_width * Columns; ++e) {
      sum[e % Columns] = plus_product(sum[e % Columns], known.x[first + e / Columns][e % Columns], l[e / Columns]);
    }
  }
#pragma unroll
  for (int col = 0; col < Columns; ++col) rows.x[lane_index()][col] -= sum[col];
}

/// A warp solves the `order` equations of a diagonal tile.
template <Scalar T, int Columns>
__device__ __forceinline__ void sweep_solve(SquareTile<T> tile, int order, SweepRows<T, Columns>& rows) {
  const Strided<T> held = {reinterpret_cast<T*>(rows.x), Columns, 1, false};
  LaneColumns<T, warp_size, warp_size, Columns> x(order);
  x.load(held, Columns, {false});
  x.solve([&](int row, int col) { return conjugate(tile.strip(col & -strip_width)(row, col % strip_width)); }, true,
          false);
  x.store(held, Columns, {false});
}

/// Moves a thread's row of the right-hand sides of a pass, from column `first` on, of `cols` in all.
template <Scalar T, int Columns>
class SweepCopy {
 public:
  /// The products conjugate the factor. Where the pass does not, the right-hand sides are conjugated as well.
  __device__ __forceinline__ SweepCopy(const Pass<T>& pass, std::int64_t first, std::int64_t cols)
      : b_(pass.b.from_col(first)),
        columns_(cols - first < Columns ? static_cast<int>(cols - first) : Columns),
        maybe_conj_{!pass.maybe_conj.conjugates} {}

  __device__ __forceinline__ void load(int row, SweepRows<T, Columns>& rows) const {
#pragma unroll
    for (int col = 0; col < Columns; ++col) {
      if (col < columns_) rows.x[row % warp_size][col] = maybe_conj_(b_(row, col));
    }
  }

  __device__ __forceinline__ void store(int row, const SweepRows<T, Columns>& rows) const {
#pragma unroll
    for (int col = 0; col < Columns; ++col) {
      if (col < columns_) b_(row, col) = maybe_conj_(rows.x[row % warp_size][col]);
    }
  }

 private:
  Strided<T> b_;
  int columns_;
  ConjugateIf maybe_conj_;
};

}  // namespace batchol::detail
