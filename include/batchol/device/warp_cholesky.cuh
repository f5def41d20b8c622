// Cholesky for a warp, or for each of its groups of lanes.
#pragma once

#include <batchol/base/standard.hpp>
#include <batchol/core/matrix.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/device/element_source.cuh>
#include <batchol/device/small_matrix.cuh>
#include <batchol/tile/factor/lane_update.cuh>
#include <batchol/tile/factor/register_triangle.cuh>
#include <batchol/tile/layout/packed_triangle.cuh>
#include <batchol/tile/log_of_product.cuh>
#include <batchol/tile/solve/column_solve.cuh>

namespace batchol::device {

/// A matrix of order at most `N`, and then its lower factor L, held by `Lanes` neighbouring lanes. All 32 lanes of a
/// warp call each method together, each group with its own storage and matrix, and with the same `columns`. Blocks are
/// one-dimensional. What a method writes, the group's lanes may read when it returns.
template <Scalar T, int N, int Lanes = detail::warp_size>
  requires(N >= 1 && N <= 64 && Lanes >= 2 && detail::warp_size % Lanes == 0)
class WarpCholesky {
  using Triangle = detail::RegisterTriangle<T, Lanes, N>;
  // The lanes are done with the exchange by the time that the factor takes its place.
  static constexpr std::size_t factor_bytes = sizeof(detail::PackedTriangle<T, N>);
  static constexpr std::size_t exchange_bytes = sizeof(detail::ColumnExchange<T, N>);

 public:
  /// For one group, in shared memory. It holds the factor, so it must outlive the object.
  struct alignas(16) TempStorage {
    std::byte bytes[factor_bytes > exchange_bytes ? factor_bytes : exchange_bytes];
  };

  /// A group that has no matrix gives an `n` of 0.
  __device__ __forceinline__ explicit WarpCholesky(TempStorage& storage, int n = N)
      : factor_(*reinterpret_cast<detail::PackedTriangle<T, N>*>(storage.bytes)),
        exchange_(reinterpret_cast<T*>(storage.bytes)),
        n_(n) {}

  /// Factors the matrix whose lower triangle `a(row, col)` gives, and returns its `info` to every lane.
  template <ElementSource<T> Source>
  __device__ __forceinline__ int potrf(Source a) {
    Triangle triangle(n_, exchange_);
    triangle.generate(a);
    const int info = triangle.factor();
    triangle.copy_to(factor_);
    return info;
  }

  /// Takes a lower triangle that is already a factor.
  template <ElementSource<T> Source>
  __device__ __forceinline__ void load_factor(Source l) {
    Triangle triangle(n_, nullptr);
    triangle.generate(l);
    triangle.copy_to(factor_);
  }

  /// An element of L, with `col <= row < n`. Any lane may ask alone.
  __device__ __forceinline__ T operator()(int row, int col) const { return factor_(row, col); }

  /// Writes L to the lower triangle of `l`.
  __device__ __forceinline__ void store(Matrix<T> l) const {
    factor_.template store<Lanes>(detail::strided(l), n_, detail::lane_index() % Lanes, false);
    __syncwarp();
  }

  /// Replaces each of the first `columns` columns x of `b` by L^-1 x, or by L^-H x.
  __device__ __forceinline__ void trsm(Matrix<T> b, int columns = 1, bool adjoint = false) const {
    solve(b, columns, !adjoint, adjoint);
  }

  /// Replaces each of the first `columns` columns x of `b` by A^-1 x.
  __device__ __forceinline__ void potrs(Matrix<T> b, int columns = 1) const { solve(b, columns, true, true); }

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

  /// log det A, for every lane.
  __device__ __forceinline__ double logdet() const { return detail::logdet_in_lanes<Lanes>(factor_, n_); }

 private:
  __device__ __forceinline__ void solve(Matrix<T> b, int columns, bool forward, bool backward) const {
    __syncwarp();
    detail::solve_columns<Lanes, N>(factor_, n_, detail::strided(b), columns, forward, backward,
                                    {detail::lane_index() % Lanes, Lanes});
    __syncwarp();
  }

  template <SizedMatrix Vectors>
  __device__ __forceinline__ int transform(const Vectors& x, bool downdates) const {
    __syncwarp();
    const int info = detail::update_in_lanes<T, Lanes, N, Vectors::cols>(
        [&](int row, int col) -> T& { return factor_(row, col); }, n_, x, downdates);
    __syncwarp();
    return info;
  }

  detail::PackedTriangle<T, N>& factor_;
  T* exchange_;
  int n_;
};

}  // namespace batchol::device
