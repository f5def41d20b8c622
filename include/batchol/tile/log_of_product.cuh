// The logarithm of a long product, for the price of one logarithm.
#pragma once

#include <batchol/base/standard.hpp>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// Keeps the exponent apart, so that the product of up to a thousand factors neither overflows nor underflows.
class LogOfProduct {
 public:
  /// Only the factor's magnitude counts.
  template <Scalar T>
  __device__ __forceinline__ void multiply(T factor) {
    int exponent = 0;
    fraction_ *= frexp(wide_magnitude(factor), &exponent);
    exponent_ += exponent;
  }

  /// Each of a group's `Lanes` lanes gets the product of all of theirs. The whole warp calls it.
  template <int Lanes>
  __device__ __forceinline__ void gather() {
#pragma unroll
    for (int step = 1; step < Lanes; step *= 2) {
      fraction_ *= __shfl_sync(all_lanes, fraction_, lane_index() ^ step);
      exponent_ += __shfl_sync(all_lanes, exponent_, lane_index() ^ step);
    }
  }

  __device__ __forceinline__ double value() const { return fma(static_cast<double>(exponent_), ln_2, log(fraction_)); }

 private:
  static constexpr double ln_2 = 0.693147180559945309417;  // NOLINT(modernize-use-std-numbers): for device code

  double fraction_ = 1;
  int exponent_ = 0;
};

/// log det A, for each of `Lanes` lanes that share A's factor `l` of order `n`. The whole warp calls it.
template <int Lanes, class Factor>
__device__ __forceinline__ double logdet_in_lanes(const Factor& l, int n) {
  LogOfProduct product;
  for (int k = lane_index() % Lanes; k < n; k += Lanes) product.multiply(l(k, k));
  product.gather<Lanes>();
  return 2 * product.value();
}

}  // namespace batchol::detail
