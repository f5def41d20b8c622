// Division as a product with the reciprocal, over the whole range of the numbers.
#pragma once

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

/// The larger magnitude of a scalar's parts.
template <Scalar T>
__host__ __device__ Real<T> largest_part(T x) {
  if constexpr (ComplexScalar<T>) {
    return cuda::std::fmax(cuda::std::fabs(x.real()), cuda::std::fabs(x.imag()));
  } else {
    return cuda::std::fabs(x);
  }
}

/// A power of two that brings a divisor to where its reciprocal is a normal number: as a rule, 1. A dividend that is
/// scaled alike overflows or underflows only if the quotient does.
template <Scalar T>
__host__ __device__ Real<T> divisor_scale(T divisor) {
  constexpr auto limit = static_cast<Real<T>>(sizeof(Real<T>) == 4 ? 0x1p96 : 0x1p960);
  constexpr auto step = static_cast<Real<T>>(sizeof(Real<T>) == 4 ? 0x1p32 : 0x1p64);
  const Real<T> size = largest_part(divisor);
  if (size > limit) return 1 / step;
  return size < 1 / limit ? step : 1;
}

}  // namespace batchol::detail
