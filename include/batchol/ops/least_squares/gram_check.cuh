// Tells whether the normal equations have given a fit that is as accurate as QR's.
//
// Neither method minds the scale of a column, so let H be the Gram matrix of X's columns at unit length. The normal
// equations then lose a factor of about |H^-1|^(1/2) beside QR. A few more right-hand sides, the probes, estimate that:
// if H v = s for a random s, then |v|^2 / (s^H v) is a mean of the eigenvalues of H^-1 that favours the largest.
#pragma once

#include <cstdint>

#include <cuda/std/limits>

#include <batchol/ops/least_squares/probe.hpp>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

inline constexpr int gram_probes = 3;

/// Looks through one solution, whose elements are spread over a group of lanes.
template <Scalar T>
class GramCheck {
  using R = Real<T>;

 public:
  /// The length of a column of X, from the Gram matrix's diagonal. Near the ends of the range, where products may have
  /// underflowed, it is NaN, which fails every solution.
  __device__ __forceinline__ static R length(R diagonal) {
    return diagonal > 1 / range && diagonal < range ? sqrt(diagonal) : cuda::std::numeric_limits<R>::quiet_NaN();
  }

  /// For the solution of that `probe`, or if it is negative, of a column of Y.
  __device__ __forceinline__ explicit GramCheck(std::int64_t probe) : probe_(probe) {}

  __device__ __forceinline__ void add(int row, T element, R length) {
    const T scaled = element * length;
    squares_ += cuda::std::norm(scaled);
    along_ += real_part(scaled) * probe_element<R>(static_cast<int>(probe_), row);
  }

  /// The whole warp calls it, for an X of `n` columns. A solution that is tiny may have come from products with Y that
  /// underflowed.
  template <int Lanes>
  [[nodiscard]] __device__ __forceinline__ bool passes(int n) const {
    const R squares = sum_in_lanes<Lanes>(squares_);
    const R along = sum_in_lanes<Lanes>(along_);
    return is_finite(squares) && (probe_ < 0 ? squares > 1 / range / range : squares <= most_inverse(n) * along);
  }

 private:
  static constexpr R range = static_cast<R>(sizeof(R) == 4 ? 0x1p60 : 0x1p500);

  /// The short sums of a Gram matrix are more accurate than a run of reflections, the more so the longer that run is.
  /// That makes up for the root of this.
  __device__ __forceinline__ static R most_inverse(int n) { return static_cast<R>(min(12 + n / 2, 64)); }

  std::int64_t probe_;
  R squares_ = 0;
  R along_ = 0;
};

}  // namespace batchol::detail
