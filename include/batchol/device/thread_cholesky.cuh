// Cholesky for one thread, in its registers.
#pragma once

#include <batchol/core/matrix.hpp>
#include <batchol/device/element_source.cuh>
#include <batchol/device/small_matrix.cuh>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/factor/lane_rows.cuh>
#include <batchol/tile/factor/lane_update.cuh>
#include <batchol/tile/log_of_product.cuh>
#include <batchol/tile/solve/thread_column.cuh>

namespace batchol::device {

/// A matrix of order at most `N`, and then its lower factor L, held by one thread. No other thread takes part.
template <Scalar T, int N>
  requires(N >= 1)
class ThreadCholesky {
 public:
  /// A thread needs none; it is here so that the three scopes read alike.
  struct TempStorage {};

  __device__ __forceinline__ explicit ThreadCholesky(int n = N) : n_(n) {}
  __device__ __forceinline__ explicit ThreadCholesky(TempStorage& /*storage*/, int n = N) : n_(n) {}

  /// Factors the matrix whose lower triangle `a(row, col)` gives, and returns its `info`.
  template <ElementSource<T> Source>
  __device__ __forceinline__ int potrf(Source a) {
    load(a);
    int good = 0;
    detail::ColumnExchange<T, N> unused;
    detail::factor_lane_rows<1, N>(l_, unused, [&](int k, detail::Pivot<Real<T>> pivot) {
      l_[k][k] = pivot.root;
      diagonal_[k] = {1, pivot.inverse_root};
      if (pivot.root > 0) good = k + 1;
    });
    return good < n_ ? good + 1 : 0;
  }

  /// Takes a lower triangle that is already a factor.
  template <ElementSource<T> Source>
  __device__ __forceinline__ void load_factor(Source l) {
    load(l);
    invert_diagonal();
  }

  /// Writes L to the lower triangle of `l`.
  __device__ __forceinline__ void store(Matrix<T> l) const {
    for_each_element([&](int row, int col) {
      if (row < n_) l(row, col) = l_[row][col];
    });
  }

  /// Replaces the first n elements of `x` by L^-1 x, or by L^-H x.
  __device__ __forceinline__ void trsm(T (&x)[N], bool adjoint = false) const { adjoint ? backward(x) : forward(x); }

  /// Replaces the first n elements of `x` by A^-1 x.
  __device__ __forceinline__ void potrs(T (&x)[N]) const {
    forward(x);
    backward(x);
  }

  /// The same for each of the first `columns` columns of `b`.
  __device__ __forceinline__ void trsm(Matrix<T> b, int columns = 1, bool adjoint = false) const {
    for_each_column(b, columns, [&](T(&x)[N]) { trsm(x, adjoint); });
  }
  __device__ __forceinline__ void potrs(Matrix<T> b, int columns = 1) const {
    for_each_column(b, columns, [&](T(&x)[N]) { potrs(x); });
  }

  /// L becomes the factor of L L^H + X X^H, for the first n rows of `x`. Returns the `info` of `potrf_update`.
  template <SizedMatrix Vectors>
  __device__ __forceinline__ int update(const Vectors& x) {
    return transform(x, false);
  }

  /// The same for L L^H - X X^H.
  template <SizedMatrix Vectors>
  __device__ __forceinline__ int downdate(const Vectors& x) {
    return transform(x, true);
  }

  /// log det A.
  __device__ __forceinline__ double logdet() const {
    detail::LogOfProduct product;
#pragma unroll
    for (int k = 0; k < N; ++k) {
      if (k < n_) product.multiply(l_[k][k]);
    }
    return 2 * product.value();
  }

 private:
  template <class Visit>
  __device__ __forceinline__ static void for_each_element(Visit visit) {
#pragma unroll
    for (int col = 0; col < N; ++col) {
#pragma unroll
      for (int row = col; row < N; ++row) visit(row, col);
    }
  }

  template <class Source>
  __device__ __forceinline__ void load(Source& source) {
    for_each_element([&](int row, int col) { l_[row][col] = row < n_ ? T(source(row, col)) : T(row == col ? 1 : 0); });
  }

  __device__ __forceinline__ void invert_diagonal() {
#pragma unroll
    for (int k = 0; k < N; ++k) diagonal_[k] = detail::Divisor<T>::of(l_[k][k]);
  }

  template <SizedMatrix Vectors>
  __device__ __forceinline__ int transform(const Vectors& x, bool downdates) {
    const int info = detail::update_in_lanes<T, 1, N, Vectors::cols>(
        [&](int row, int col) -> T& { return l_[row][col]; }, n_, x, downdates);
    invert_diagonal();
    return info;
  }

  __device__ __forceinline__ void forward(T (&x)[N]) const {
    for_each_element([&](int row, int col) {
      if (row >= n_) return;
      x[row] = row == col ? diagonal_[row].divide(x[row])
                          : detail::minus_product(x[row], x[col], detail::conjugate(l_[row][col]));
    });
  }

  __device__ __forceinline__ void backward(T (&x)[N]) const {
    for_each_element([&](int mirrored_row, int mirrored_col) {
      const int row = N - 1 - mirrored_row;
      const int known = N - 1 - mirrored_col;
      if (known >= n_) return;
      x[row] = row == known ? diagonal_[row].conjugated().divide(x[row])
                            : detail::minus_product(x[row], x[known], l_[known][row]);
    });
  }

  template <class Solve>
  __device__ __forceinline__ void for_each_column(Matrix<T> b, int columns, Solve solve) const {
    for (int col = 0; col < columns; ++col) {
      detail::ThreadColumn<T, N> column;
      column.load(detail::strided(b).from_col(col), n_, {false});
      solve(column.x);
      column.store(detail::strided(b).from_col(col), n_, {false});
    }
  }

  T l_[N][N] = {};
  detail::Divisor<T> diagonal_[N];
  int n_;
};

}  // namespace batchol::device
