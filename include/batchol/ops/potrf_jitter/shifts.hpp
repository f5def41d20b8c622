// The shifts that an item is retried with.
#pragma once

#include <cuda/std/limits>

#include <batchol/base/callable.hpp>
#include <batchol/base/either_side.hpp>
#include <batchol/numerics/shift.hpp>
#include <batchol/ops/potrf_jitter/spec.hpp>

namespace batchol::detail {

/// The largest of 0 and the diagonal entries `first`, `first + step`, ... before `n`. Infinite if any is not finite.
template <Scalar T>
__host__ __device__ Real<T> largest_diagonal(Matrix<const T> a, int n, int first = 0, int step = 1) {
  Real<T> largest = 0;
  for (int k = first; k < n; k += step) {
    const Real<T> entry = real_part(a(k, k));
    largest = cuda::std::fmax(largest, is_finite(entry) ? entry : cuda::std::numeric_limits<Real<T>>::infinity());
  }
  return largest;
}

/// For one item of order `n`. It starts with no shift.
template <Scalar T>
class ShiftSequence {
 public:
  __host__ __device__ ShiftSequence(const RetryProblem<T>& problem, int n) : problem_(problem), n_(n) {}

  __host__ __device__ Shift<Real<T>> current() const {
    return {static_cast<Real<T>>(shift_), problem_.scale == ShiftScale::each};
  }
  /// For `jitter`.
  __host__ __device__ double reported() const { return n_ < 0 ? quiet_nan : current().amount; }

  /// Goes on to the next shift, unless the tries are spent or none could help. `largest()` is the item's
  /// `largest_diagonal`, and is asked for only once.
  BATCHOL_DETAIL_EITHER_SIDE
  template <Callable<> Largest>
  __host__ __device__ bool advance(Largest largest) {
    if (tried_ == problem_.tries) return false;
    shift_ = tried_++ == 0 ? problem_.first_shift * unit(largest()) : problem_.growth * shift_;
    return shift_ > 0;
  }

 private:
  /// What `first_shift` is a multiple of; 0 if no shift could help.
  __host__ __device__ Real<T> unit(Real<T> largest) const {
    if (!is_finite(largest)) return 0;
    if (problem_.scale == ShiftScale::largest) return largest;
    return problem_.scale == ShiftScale::absolute || largest > 0 ? 1 : 0;
  }

  const RetryProblem<T>& problem_;
  int n_;
  int tried_ = 0;
  double shift_ = 0;
};

}  // namespace batchol::detail
