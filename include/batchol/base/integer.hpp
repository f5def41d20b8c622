// Integer arithmetic for sizes, on the host and the device.
#pragma once

#include <batchol/base/standard.hpp>

namespace batchol::detail {

template <std::integral Integer>
__host__ __device__ constexpr Integer ceil_div(Integer value, std::type_identity_t<Integer> divisor) {
  return (value + divisor - 1) / divisor;
}

template <std::integral Integer>
__host__ __device__ constexpr Integer round_up(Integer value, std::type_identity_t<Integer> multiple) {
  return ceil_div(value, multiple) * multiple;
}

struct Division {
  int quotient, remainder;
};

/// For numbers that are not negative, which saves a GPU a third of the work.
__host__ __device__ constexpr Division divided(unsigned dividend, unsigned divisor) {
  return {static_cast<int>(dividend / divisor), static_cast<int>(dividend % divisor)};
}

/// How many items of `item_bytes` a `budget` holds besides `fixed_bytes`: at least 1, and at most `most`.
__host__ __device__ constexpr std::int64_t items_within(std::size_t budget, std::size_t fixed_bytes,
                                                        std::size_t item_bytes, std::int64_t most) {
  const std::size_t fit = budget > fixed_bytes ? (budget - fixed_bytes) / item_bytes : 0;
  if (fit == 0) return 1;
  const auto all = static_cast<std::size_t>(most);
  return static_cast<std::int64_t>(fit < all ? fit : all);
}

}  // namespace batchol::detail
