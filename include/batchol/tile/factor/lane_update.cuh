// Updates of a factor by a group of lanes, which hold the vectors' rows in their registers.
#pragma once

#include <batchol/base/callable.hpp>
#include <batchol/base/integer.hpp>
#include <batchol/tile/factor/column_transform.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// `Columns` vectors of up to `Slots * Lanes` elements. Lane `i % Lanes` of a group holds their row i.
template <Scalar T, int Columns, int Lanes, int Slots = 1>
class UpdateRows {
 public:
  using Transform = ColumnTransform<T, Columns>;

  /// Takes `x(row, col)` where there is such a row and column, and else zero.
  template <Callable<int, int> Vectors>
  __device__ __forceinline__ UpdateRows(Vectors x, int rows, std::int64_t cols, bool downdate) : downdate_(downdate) {
#pragma unroll
    for (int e = 0; e < Slots * Columns; ++e) {
      const int slot = e % Slots;
      x_[slot][e / Slots] = row(slot) < rows && e / Slots < cols ? T(x(row(slot), e / Slots)) : T(0);
    }
  }

  /// For the lane's entry of a column to the left of the triangle.
  __device__ __forceinline__ void apply(T& l, const Transform& transform)
    requires(Slots == 1)
  {
    transform.apply(l, x_[0], downdate_);
  }

  /// Multiplies each column of the triangle `l(row, col)` of order `n` by the `Polar::turn` of its diagonal entry, and
  /// returns that of the lane's last row. The whole warp calls it, with one `largest` order.
  template <Callable<int, int> Triangle>
  __device__ __forceinline__ static T turn_columns(Triangle l, int n, int largest) {
    T own = 1;
#pragma unroll
    for (int from = 0; from < Slots; ++from) {
      const Polar<T> diagonal(row(from) < n ? l(row(from), row(from)) : T(1));
      if (row(from) < n) l(row(from), row(from)) = diagonal.size;
      own = diagonal.turn;
      if (Lanes > 1 && __ballot_sync(all_lanes, own != T(1)) == 0) continue;
#pragma unroll 1
      for (int lane = 0; lane < Lanes && from * Lanes + lane < largest; ++lane) {
        const int k = from * Lanes + lane;
        const T turn = broadcast<Lanes>(own, lane);
        if (turn == T(1)) continue;
#pragma unroll
        for (int slot = from; slot < Slots; ++slot) {
          if (row(slot) > k && row(slot) < n) l(row(slot), k) = times(l(row(slot), k), turn);
        }
      }
    }
    return own;
  }

  /// Updates such a triangle, whose diagonal is real and not negative; rows past `largest` lie below it. The lane that
  /// has row k calls `on_column(k, transform)`. It returns the 1-based index of the first diagonal entry that is not
  /// positive and finite, or 0.
  template <Callable<int, int> Triangle, Callable<int, Transform> OnColumn>
  __device__ __forceinline__ int update(Triangle l, int n, int largest, OnColumn on_column) {
    unsigned first_bad = ~0U;
#pragma unroll
    for (int from = 0; from < Slots; ++from) {
      const bool has_diagonal = row(from) < min(n, largest);
      Real<T> own = has_diagonal ? real_part(l(row(from), row(from))) : 1;
#pragma unroll unrolled
      for (int lane = 0; lane < Lanes && from * Lanes + lane < largest; ++lane) {
        const int k = from * Lanes + lane;
        Real<T> diagonal = broadcast<Lanes>(own, lane);
        T entries[Columns];
#pragma unroll
        for (int e = 0; e < Columns; ++e) entries[e] = broadcast<Lanes>(x_[from][e], lane);
        const Transform transform = Transform::of(diagonal, entries, downdate_);
#pragma unroll
        for (int slot = from; slot < Slots; ++slot) {
          if (row(slot) > k && row(slot) < n) transform.apply(l(row(slot), k), x_[slot], downdate_);
        }
        if (row(from) == k) on_column(k, transform);
        if (row(from) == k) own = diagonal;
      }
      if (has_diagonal) l(row(from), row(from)) = own;
      if (has_diagonal && !is_good_diagonal(own)) first_bad = min(first_bad, static_cast<unsigned>(row(from)));
    }
    return static_cast<int>(least_in_lanes<Lanes>(first_bad) + 1);
  }

 private:
  static constexpr int unrolled = Columns == 1 ? 2 : 1;

  __device__ __forceinline__ static int row(int slot) { return slot * Lanes + lane_index() % Lanes; }

  T x_[Slots][Columns];
  bool downdate_;
};

/// Each group of `Lanes` lanes takes the `Cols` columns of its `x(row, col)` into its triangle of order `n`, which is
/// at most `Order`. It returns what `UpdateRows::update` does.
template <Scalar T, int Lanes, int Order, int Cols, Callable<int, int> Triangle, Callable<int, int> Vectors>
__device__ __forceinline__ int update_in_lanes(Triangle l, int n, const Vectors& x, bool downdate) {
  constexpr int slots = ceil_div(Order, Lanes);
  constexpr int register_bytes = 192;
  constexpr int passes = ceil_div(Cols, ceil_div(register_bytes / int{sizeof(T)}, slots + 1));
  constexpr int columns = ceil_div(Cols, passes);
  [[maybe_unused]] constexpr int unrolled = Lanes == 1 ? passes : 1;  // A thread's vectors may be in registers.
  using Rows = UpdateRows<T, columns, Lanes, slots>;
  Rows::turn_columns(l, n, Order);
  int info = 0;
#pragma unroll unrolled
  for (int first = 0; first < Cols; first += columns) {
    Rows rows([&](int row, int col) { return x(row, first + col); }, n, Cols - first, downdate);
    info = rows.update(l, n, Order, [](int /*k*/, const ColumnTransform<T, columns>& /*transform*/) {});
  }
  return info;
}

}  // namespace batchol::detail
