// Integer arithmetic for sizes, on the host and the device.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include <cuda_runtime_api.h>

#include <batchol/core/build.hpp>

namespace batchol::detail {

template <std::integral I>
__host__ __device__ constexpr I ceil_div(I value, std::type_identity_t<I> divisor) {
  return (value + divisor - 1) / divisor;
}

template <std::integral I>
__host__ __device__ constexpr I round_up(I value, std::type_identity_t<I> multiple) {
  return ceil_div(value, multiple) * multiple;
}

/// How many items of `item_bytes` a `budget` holds besides `fixed_bytes`: at least 1, and at most `most`.
constexpr std::int64_t items_within(std::size_t budget, std::size_t fixed_bytes, std::size_t item_bytes,
                                    std::int64_t most) {
  const std::size_t fit = budget > fixed_bytes ? (budget - fixed_bytes) / item_bytes : 0;
  return static_cast<std::int64_t>(std::clamp<std::size_t>(fit, 1, most));
}

}  // namespace batchol::detail
