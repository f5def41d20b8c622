// What gaussian_logpdf and its gradient ask of a kernel.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <cuda_runtime_api.h>

#include <batchol/core/batch.hpp>
#include <batchol/core/real_input.hpp>
#include <batchol/core/real_output.hpp>
#include <batchol/ops/potrf/part.hpp>

namespace batchol::detail {

/// The logarithm of the density is -`exponent` (x^H A^-1 x + log det A + n `log_volume`).
template <Scalar T>
struct Normal {
  static constexpr Real<T> exponent = RealScalar<T> ? 0.5 : 1;
  /// Of 2 pi, or of pi.
  static constexpr double log_volume = RealScalar<T> ? 1.8378770664093454836 : 1.1447298858494001741;
};

/// The lower triangles of `a` hold covariances or, if `factored`, their factors; or the conjugates of those. The points
/// are the columns of `x`. One covariance may serve all items of points.
template <Scalar T>
struct Gaussians {
  Batch<const T> a, x;
  bool factored, conjugate;
  cudaStream_t stream;
  std::size_t scratch_budget = 0;

  __host__ __device__ constexpr std::int64_t count() const { return a.count(); }

  /// The items of `x`, and the points, that each covariance serves.
  __host__ __device__ std::int64_t served() const { return a.count() == 1 ? x.count() : 1; }
  __host__ __device__ std::int64_t points() const { return served() * x.cols(); }

  /// Factors the covariances into `l`.
  [[nodiscard]] PotrfPart<T> factorization(const Batch<T>& l, int* info) const {
    return PotrfProblem<T>{.l = with_orders_of(l, a),
                           .info = info,
                           .in_place = false,
                           .mixed = is_mixed(a) || is_mixed(l),
                           .a = a,
                           .stream = stream,
                           .scratch_budget = scratch_budget};
  }

 protected:
  [[nodiscard]] Gaussians slice(std::int64_t first, std::int64_t items) const {
    return {a.slice(first, items), x.slice(first * served(), items * served()), factored, conjugate, stream,
            scratch_budget};
  }
};

/// All of a density that does not depend on the point.
template <Scalar T>
struct Normalizer {
  /// From the sum of the logarithms of the magnitudes on the factor's diagonal, and its first singular entry or 0. If
  /// `n` is -1, so is `info`.
  __host__ __device__ Normalizer(int n, double log_diagonal, int status)
      : info(n < 0 ? -1 : status), offset(info == 0 ? 2 * log_diagonal + n * Normal<T>::log_volume : quiet_nan) {}

  __host__ __device__ double logpdf(double squared_distance) const {
    return -Normal<T>::exponent * (squared_distance + offset);
  }

  int info;
  double offset;
};

template <Scalar T>
struct LogpdfProblem : Gaussians<T> {
  RealOutput<Real<T>> out;
  int* info;

  __host__ __device__ int order(std::int64_t item) const { return this->a.order(item); }
  [[nodiscard]] bool points_have_lds() const { return this->x.lds() != nullptr; }

  [[nodiscard]] LogpdfProblem slice(std::int64_t first, std::int64_t items) const {
    return {Gaussians<T>::slice(first, items), out.from(first * this->points()), info + first};
  }
};

/// With the weights w = `exponent` `out_bar`, the whitened points y = L^-1 x, and z = A^-1 x, the gradients are:
///
///   of a point       -2 w z
///   of a covariance  the sum of w (z z^H - A^-1)
///   of a factor      the lower triangle of the sum of 2 w (z y^H - L^-H)
///
/// `a_bar` is transposed where `a` is. That conjugates both, and the map from one to the other commutes with that.
template <Scalar T>
struct LogpdfBackwardProblem : Gaussians<T> {
  RealInput<Real<T>> out_bar;
  Batch<T> a_bar, x_bar;

  /// -1 if the order or an `ld` is out of range.
  __host__ __device__ int order(std::int64_t item) const {
    const int n = this->a.order(item);
    return a_bar.holds(item, n, n) ? n : -1;
  }

  [[nodiscard]] bool points_have_lds() const { return this->x.lds() != nullptr || x_bar.lds() != nullptr; }

  __host__ __device__ Real<T> weight(std::int64_t item, std::int64_t col) const {
    return Normal<T>::exponent * out_bar[item * this->x.cols() + col];
  }

  [[nodiscard]] LogpdfBackwardProblem slice(std::int64_t first, std::int64_t items) const {
    return {Gaussians<T>::slice(first, items), out_bar.from(first * this->points()), a_bar.slice(first, items),
            x_bar.slice(first * this->served(), items * this->served())};
  }
};

template <class Problem>
concept GaussianProblem = requires(const Problem& problem) {
  { problem.order(0) } -> std::same_as<int>;
  { problem.points_have_lds() } -> std::same_as<bool>;
};

/// A point without weight counts for nothing, even where its covariance has failed.
template <Scalar T>
__host__ __device__ T weighted(T value, Real<T> weight) {
  return weight == 0 ? T(0) : value * weight;
}

}  // namespace batchol::detail
