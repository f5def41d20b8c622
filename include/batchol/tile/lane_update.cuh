// Updates of a factor by a group of lanes, each with a row of the vectors in its registers.
#pragma once

#include <batchol/core/rotation.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// The rotations of one column of L, with each of `Columns` vectors in turn.
template <Scalar T, int Columns>
struct alignas(16) ColumnRotations {
  Rotation<T> with[Columns];
};

/// A lane's row of `Columns` vectors.
template <Scalar T, int Columns>
class UpdateRow {
 public:
  /// From column `first` of `x` on, which has `cols`. A lane without a row is not `present`.
  __device__ __forceinline__ UpdateRow(Matrix<const T> x, int row, bool present, std::int64_t first, std::int64_t cols,
                                       ConjugateIf maybe_conj, bool downdate)
      : downdate_(downdate) {
#pragma unroll
    for (int e = 0; e < Columns; ++e) x_[e] = present && first + e < cols ? maybe_conj(x(row, first + e)) : T(0);
  }

  /// For the lane's entry of a column to the left of the diagonal.
  __device__ __forceinline__ void rotate(T& l, const ColumnRotations<T, Columns>& rotations) {
#pragma unroll
    for (int e = 0; e < Columns; ++e) rotations.with[e].apply(l, x_[e], downdate_);
  }

  /// A group of `Lanes` lanes updates a triangle of order `n`, whose rows they have, and lane k calls `on_column(k,
  /// rotations)`. `l(k)` is the lane's entry k. The whole warp calls it, with one `largest` order. It returns the
  /// 1-based index of the first diagonal entry that is not positive and finite, or 0.
  template <int Lanes, Callable<int> Row, Callable<int, ColumnRotations<T, Columns>> OnColumn>
  __device__ __forceinline__ int rotate_triangle(Row l, int n, int largest, OnColumn on_column) {
    const int lane = lane_index() % Lanes;
    Real<T> own = lane < n ? real_part(l(lane)) : 1;
#pragma unroll 2
    for (int k = 0; k < largest; ++k) {
      Real<T> diagonal = broadcast<Lanes>(own, k);
      ColumnRotations<T, Columns> rotations;
#pragma unroll
      for (int e = 0; e < Columns; ++e) {
        rotations.with[e] = Rotation<T>::of(diagonal, broadcast<Lanes>(x_[e], k), downdate_,
                                            [](Real<T> square) { return take_root(square); });
      }
      if (lane > k && lane < n) rotate(l(k), rotations);
      if (lane == k) on_column(k, rotations);
      if (lane == k) own = diagonal;
    }
    if (lane < n) l(lane) = own;
    return first_index_where<Lanes>(n, [&](int /*k*/) { return !is_good_diagonal(own); });
  }

 private:
  T x_[Columns];
  bool downdate_;
};

}  // namespace batchol::detail
