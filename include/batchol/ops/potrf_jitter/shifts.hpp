// The shifts that an item is retried with.
#pragma once

#include <cstdint>

#include <batchol/core/shift.hpp>
#include <batchol/ops/potrf_jitter/spec.hpp>

namespace batchol::detail {

/// For one item of order `n`. It starts with no shift.
template <Scalar T>
class ShiftSequence {
 public:
  __host__ __device__ ShiftSequence(const RetryProblem<T>& problem, std::int64_t item, int n)
      : problem_(problem), item_(item), n_(n) {}

  __host__ __device__ Shift<Real<T>> current() const {
    return {static_cast<Real<T>>(shift_), problem_.scale == ShiftScale::each};
  }
  /// For `jitter`.
  __host__ __device__ double reported() const { return n_ < 0 ? quiet_nan : current().amount; }

  /// Goes on to the next shift, unless the tries are spent or none could help.
  __host__ __device__ bool advance() {
    if (tried_ == problem_.tries) return false;
    shift_ = tried_++ == 0 ? problem_.first_shift * unit() : problem_.growth * shift_;
    return shift_ > 0;
  }

 private:
  /// What `first_shift` is a multiple of; 0 if no shift could help.
  __host__ __device__ Real<T> unit() const {
    Real<T> largest = 0;
    for (int k = 0; k < n_; ++k) {
      const Real<T> entry = real_part(problem_.a[item_](k, k));
      if (!is_finite(entry)) return 0;
      largest = entry > largest ? entry : largest;
    }
    if (problem_.scale == ShiftScale::largest) return largest;
    return problem_.scale == ShiftScale::absolute || largest > 0 ? 1 : 0;
  }

  const RetryProblem<T>& problem_;
  std::int64_t item_;
  int n_;
  int tried_ = 0;
  double shift_ = 0;
};

}  // namespace batchol::detail
