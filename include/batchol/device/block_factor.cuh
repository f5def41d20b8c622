// What a block can do with a factor in shared memory: the methods that `BlockCholesky` and `BlockGram` share.
#pragma once

#include <batchol/device/small_matrix.cuh>
#include <batchol/tile/factor/lane_update.cuh>
#include <batchol/tile/factor/panel_factor.cuh>
#include <batchol/tile/log_of_product.cuh>
#include <batchol/tile/solve/column_solve.cuh>

namespace batchol::detail {

template <Scalar T, int N>
class BlockFactor {
 public:
  /// An element of L, with `col <= row < n`. Any thread may ask alone.
  __device__ __forceinline__ T operator()(int row, int col) const { return triangle_(row, col); }

  /// Writes L to the lower triangle of `l`.
  __device__ __forceinline__ void store(Matrix<T> l) const {
    for_each_element([&](int row, int col, const T& held) { l(row, col) = held; });
  }

  /// Replaces each of the first `columns` columns x of `b` by L^-1 x, or by L^-H x.
  __device__ __forceinline__ void trsm(Matrix<T> b, int columns = 1, bool adjoint = false) const {
    solve(b, columns, !adjoint, adjoint);
  }

  /// Replaces each of the first `columns` columns x of `b` by A^-1 x.
  __device__ __forceinline__ void potrs(Matrix<T> b, int columns = 1) const { solve(b, columns, true, true); }

  /// L becomes the factor of L L^H + X X^H, for the first n rows of `x`. Returns the `info` of `potrf_update`.
  template <device::SizedMatrix Vectors>
  __device__ __forceinline__ int update(const Vectors& x) {
    return transform(x, false);
  }

  /// The same for L L^H - X X^H.
  template <device::SizedMatrix Vectors>
  __device__ __forceinline__ int downdate(const Vectors& x) {
    return transform(x, true);
  }

  /// log det A, for every thread.
  __device__ __forceinline__ double logdet() const { return logdet_in_lanes<warp_size>(triangle_, n_); }

 protected:
  __device__ __forceinline__ BlockFactor(Panel<T, true> triangle, int n) : triangle_(triangle), n_(n) {}

  __device__ __forceinline__ Panel<T, true> triangle() const { return triangle_; }
  __device__ __forceinline__ int order() const { return n_; }

  /// Of the factorization that has just ended.
  __device__ __forceinline__ int info() const {
    const int good = count_good_pivots(triangle_, n_);
    return good < n_ ? good + 1 : 0;
  }

  /// Each half of a warp takes 16 rows of four of a strip's columns.
  template <class Visit>
  __device__ __forceinline__ void for_each_element(Visit visit) const {
    constexpr int half = strip_width / 2;
    const Team warps = block_warps();
    const int top = warps.rank * tile_height + lane_index() % tile_height;
    const int left = lane_index() / tile_height * half;
    __syncthreads();
    for (int col = 0; col < n_; col += strip_width) {
      for (int row = col + top; row < n_; row += warps.size * tile_height) {
#pragma unroll
        for (int j = 0; j < half; ++j) {
          if (col + left + j <= row) visit(row, col + left + j, triangle_.strip(col)(row, left + j));
        }
      }
    }
    __syncthreads();
  }

 private:
  __device__ __forceinline__ void solve(Matrix<T> b, int columns, bool forward, bool backward) const {
    __syncthreads();
    if (n_ > 0) solve_columns<warp_size, N>(triangle_, n_, strided(b), columns, forward, backward, block_threads());
    __syncthreads();
  }

  /// Each column waits for the one before it, so one warp does the work.
  template <device::SizedMatrix Vectors>
  __device__ __forceinline__ int transform(const Vectors& x, bool downdates) const {
    __syncthreads();
    if (warp_index() == 0) update_in_lanes<T, warp_size, N, Vectors::cols>(triangle_, n_, x, downdates);
    __syncthreads();
    const int bad = first_index_where(n_, [&](int k) { return !is_good_diagonal(real_part(triangle_(k, k))); });
    __syncthreads();
    return bad;
  }

  Panel<T, true> triangle_;
  int n_;
};

}  // namespace batchol::detail
