// The second attempts of potrf_jitter, as its kernels see them.
#pragma once

#include <cstdint>
#include <string_view>

#include <batchol/core/real_output.hpp>
#include <batchol/ops/potrf/spec.hpp>

namespace batchol::detail {

/// Items whose `info` is not 0 are factored again, with growing multiples of their largest diagonal entry added to
/// their diagonal. Each item's last shift goes to `jitter`.
template <Scalar T>
struct RetryProblem : PotrfProblem<T> {
  RealOutput<Real<T>> jitter;
  double first_shift;
  double growth;
  int tries;

  [[nodiscard]] RetryProblem slice(std::int64_t first, std::int64_t items) const {
    return {PotrfProblem<T>::slice(first, items), jitter.from(first), first_shift, growth, tries};
  }
};

/// The shifts that one item of order `n` is tried with, starting at 0.
template <Scalar T>
class ShiftSequence {
 public:
  __host__ __device__ ShiftSequence(const RetryProblem<T>& problem, std::int64_t item, int n)
      : problem_(problem), item_(item), n_(n) {}

  __host__ __device__ Real<T> current() const { return static_cast<Real<T>>(shift_); }
  /// For `jitter`.
  __host__ __device__ double reported() const { return n_ < 0 ? quiet_nan : current(); }

  /// Goes on to the next shift, unless the tries are spent or none could help.
  __host__ __device__ bool advance() {
    if (tried_ == problem_.tries) return false;
    shift_ = tried_++ == 0 ? problem_.first_shift * largest_diagonal() : problem_.growth * shift_;
    return shift_ > 0;
  }

 private:
  /// 0 if an entry is not finite.
  __host__ __device__ Real<T> largest_diagonal() const {
    Real<T> largest = 0;
    for (int k = 0; k < n_; ++k) {
      const Real<T> entry = real_part(problem_.a[item_](k, k));
      if (!is_finite(entry)) return 0;
      largest = entry > largest ? entry : largest;
    }
    return largest;
  }

  const RetryProblem<T>& problem_;
  std::int64_t item_;
  int n_;
  int tried_ = 0;
  double shift_ = 0;
};

struct PotrfJitter {
  static constexpr std::string_view name = "potrf_jitter";
};

}  // namespace batchol::detail
