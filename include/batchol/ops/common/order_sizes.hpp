// The orders for which an unrolled kernel is compiled.
#pragma once

#include <algorithm>
#include <cstdint>

#include <batchol/select/kernel.hpp>

namespace batchol::detail {

/// Ascending orders. Each serves all that are larger than the one before it.
template <int Least, int... Rest>
struct OrderSizes {
  static constexpr int largest = std::max({Least, Rest...});

  /// Calls `visit<Order>()` for the least order that holds `n`, or else the largest.
  template <class Visit>
  static auto with_least(std::int64_t n, Visit visit) {
    if constexpr (sizeof...(Rest) > 0) {
      if (n > Least) return OrderSizes<Rest...>::with_least(n, visit);
    }
    return visit.template operator()<Least>();
  }

  /// The verdict of `visit<Order>()`, if any order holds `n`.
  template <class Visit>
  static Verdict fits(std::int64_t n, Visit visit) {
    return n > largest ? Verdict::no("its largest order is", largest) : with_least(n, visit);
  }
};

/// For the kernels in which a thread holds a row or a column, and skips the steps beyond its order.
using RowOrders = OrderSizes<4, 8, 12, 16, 24, 32>;

}  // namespace batchol::detail
