// Cholesky for a block, in shared memory.
#pragma once

#include <batchol/core/integer.hpp>
#include <batchol/core/matrix.hpp>
#include <batchol/core/standard.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/device/element_source.cuh>
#include <batchol/tile/lane_columns.cuh>
#include <batchol/tile/log_of_product.cuh>
#include <batchol/tile/panel.cuh>
#include <batchol/tile/panel_factor.cuh>

namespace batchol::device {

/// A matrix of order at most `N`, and then its lower factor L, held by a one-dimensional block of whole warps, however
/// many. The whole block calls each method. Each but `logdet` starts and ends in a barrier.
template <Scalar T, int N>
  requires(N >= 1 && N <= 512)
class BlockCholesky {
  using Triangle = detail::Panel<T, true>;
  static constexpr int capacity = detail::round_up(N, detail::strip_width);

 public:
  /// In shared memory. It holds the factor, so it must outlive the object.
  struct alignas(16) TempStorage {
    std::byte bytes[Triangle::bytes(capacity, capacity)];
  };

  __device__ __forceinline__ explicit BlockCholesky(TempStorage& storage, int n = N)
      : n_(n),
        size_(detail::round_up(n, detail::strip_width)),
        triangle_(reinterpret_cast<T*>(storage.bytes), size_, size_) {}

  /// Factors the matrix whose lower triangle `a(row, col)` gives, and returns its `info` to every thread.
  template <ElementSource<T> Source>
  __device__ __forceinline__ int potrf(Source a) {
    load_factor(a);
    detail::factor_panel(triangle_, size_, size_);
    const int good = detail::count_good_pivots(triangle_, n_);
    return good < n_ ? good + 1 : 0;
  }

  /// Takes a lower triangle that is already a factor.
  template <ElementSource<T> Source>
  __device__ __forceinline__ void load_factor(Source l) {
    for_each_element([&](int row, int col, T& held) { held = T(l(row, col)); });
  }

  /// An element of L, with `col <= row < n`. Any thread may ask alone.
  __device__ __forceinline__ T operator()(int row, int col) const { return triangle_(row, col); }

  /// Writes L to the lower triangle of `l`.
  __device__ __forceinline__ void store(Matrix<T> l) const {
    for_each_element([&](int row, int col, const T& held) { l(row, col) = held; });
  }

  /// Replaces each of the first `columns` columns x of `b` by L^-1 x, or by L^-H x. A warp takes a column at a time.
  __device__ __forceinline__ void trsm(Matrix<T> b, int columns = 1, bool adjoint = false) const {
    solve(b, columns, !adjoint, adjoint);
  }

  /// Replaces each of the first `columns` columns x of `b` by A^-1 x.
  __device__ __forceinline__ void potrs(Matrix<T> b, int columns = 1) const { solve(b, columns, true, true); }

  /// log det A, for every thread.
  __device__ __forceinline__ double logdet() const { return detail::logdet_in_lanes<detail::warp_size>(triangle_, n_); }

 private:
  /// Each half of a warp takes 16 rows of four of a strip's columns.
  template <class Visit>
  __device__ __forceinline__ void for_each_element(Visit visit) const {
    constexpr int half = detail::strip_width / 2;
    const detail::Team warps = detail::block_warps();
    const int top = warps.rank * detail::tile_height + detail::lane_index() % detail::tile_height;
    const int left = detail::lane_index() / detail::tile_height * half;
    __syncthreads();
    for (int col = 0; col < n_; col += detail::strip_width) {
      for (int row = col + top; row < n_; row += warps.size * detail::tile_height) {
#pragma unroll
        for (int j = 0; j < half; ++j) {
          if (col + left + j <= row) visit(row, col + left + j, triangle_.strip(col)(row, left + j));
        }
      }
    }
    __syncthreads();
  }

  __device__ __forceinline__ void solve(Matrix<T> b, int columns, bool forward, bool backward) const {
    __syncthreads();
    for (int col = detail::warp_index(); col < columns && n_ > 0; col += detail::warp_count()) {
      detail::solve_column<detail::warp_size, N>(triangle_, n_, detail::strided(b).from_col(col), forward, backward);
    }
    __syncthreads();
  }

  int n_;
  int size_;
  Triangle triangle_;
};

}  // namespace batchol::device
