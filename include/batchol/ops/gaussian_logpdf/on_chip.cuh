// What the kernels share that keep a covariance's factor on chip.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include <batchol/base/callable.hpp>
#include <batchol/ops/gaussian_logpdf/spec.hpp>
#include <batchol/ops/trtri/spec.hpp>
#include <batchol/select/kernel.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// For each covariance, where they are solved one by one and their gradients' terms stay on chip.
inline constexpr int most_points_on_chip = 8;

/// Whether each covariance has its own item of points, and no item of those an `ld` of its own.
template <GaussianProblem Problem>
Verdict has_plain_points(const Problem& problem) {
  if (problem.served() != 1) return Verdict::no("it cannot share a covariance among items");
  if (problem.points_have_lds()) return Verdict::no("it does not take points with an ld for each item");
  return Verdict::yes();
}

template <GaussianProblem Problem>
Verdict has_few_points(const Problem& problem) {
  if (problem.x.cols() <= most_points_on_chip) return has_plain_points(problem);
  return Verdict::no("the most points that it takes for a covariance are", most_points_on_chip);
}

/// For each group of `Lanes` lanes, from its factor's diagonal. The whole warp calls it. A failed pivot has left NaN
/// there, so this finds potrf's `info`.
template <int Lanes, Scalar T, Callable<int> Diagonal>
__device__ __forceinline__ Normalizer<T> normalizer_in_lanes(int n, Diagonal diagonal) {
  double sum = 0;
#pragma unroll 1
  for (int k = lane_index() % Lanes; k < n; k += Lanes) sum += log(wide_magnitude(T(diagonal(k))));
  return {n, sum_in_lanes<Lanes>(sum), first_index_where<Lanes>(n, [&](int k) { return is_singular(T(diagonal(k))); })};
}

/// The outer products in an item's gradient, as two vectors in shared memory for each point. Barriers are the caller's.
template <Scalar T>
class GradientTerms {
 public:
  __host__ __device__ static constexpr unsigned elements(std::int64_t points, int length) {
    return static_cast<unsigned>(2 * points * length);
  }

  __device__ __forceinline__ GradientTerms(const LogpdfBackwardProblem<T>& problem, std::int64_t item, T* memory,
                                           int length)
      : problem_(problem), item_(item), memory_(memory), length_(length) {}

  /// The room of a point's left vector, which is free until it is `solved`.
  __device__ __forceinline__ T* left(int point) const { return memory_ + 2 * point * length_; }

  /// Takes an element of y.
  __device__ __forceinline__ void whitened(int point, int k, T y) const { right(point)[k] = y; }

  /// Then takes that of z, and gives that of the point's gradient.
  __device__ __forceinline__ T solved(int point, int k, T z) const {
    const Real<T> weight = problem_.weight(item_, point);
    right(point)[k] = problem_.factored ? right(point)[k] : z;
    left(point)[k] = weighted(z, weight);
    return ConjugateIf{problem_.conjugate}(weighted(z, -2 * weight));
  }

  /// Turns elements of A^-1, or of L^-H, into those of the gradient. `for_each(visit)` calls `visit(row, col,
  /// element)`.
  template <class ForEach>
  __device__ __forceinline__ void apply(ForEach for_each) const {
    const auto points = static_cast<int>(problem_.x.cols());
    Real<T> total = 0;
#pragma unroll 1
    for (int point = 0; point < points; ++point) total += problem_.weight(item_, point);
    for_each([&](int /*row*/, int /*col*/, T& x) { x = weighted(x, -total); });
#pragma unroll 1
    for (int point = 0; point < points; ++point) {
      if (problem_.weight(item_, point) == 0) continue;
      for_each([&](int row, int col, T& x) {
        x = plus_product(x, left(point)[min(row, length_ - 1)], right(point)[min(col, length_ - 1)]);
      });
    }
    if (problem_.factored) return for_each([](int /*row*/, int /*col*/, T& x) { x += x; });
    if constexpr (ComplexScalar<T>) for_each([](int row, int col, T& x) { x = row == col ? T(real_part(x)) : x; });
  }

 private:
  __device__ __forceinline__ T* right(int point) const { return left(point) + length_; }

  const LogpdfBackwardProblem<T>& problem_;
  std::int64_t item_;
  T* memory_;
  int length_;
};

/// The diagonal entry of L^-H, from that of L.
template <Scalar T>
__device__ __forceinline__ T adjoint_inverse(T diagonal) {
  return Divisor<T>::of(conjugate(diagonal)).divide(T(1));
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
