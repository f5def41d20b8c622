// Integer arithmetic for sizes, on the host and the device.
#pragma once

#include <concepts>

#include <cuda_runtime_api.h>

namespace batchol::detail {

template <std::integral I>
__host__ __device__ constexpr I ceil_div(I value, std::type_identity_t<I> divisor) {
  return (value + divisor - 1) / divisor;
}

template <std::integral I>
__host__ __device__ constexpr I round_up(I value, std::type_identity_t<I> multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace batchol::detail
