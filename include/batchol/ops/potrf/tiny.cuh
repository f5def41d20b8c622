// potrf in registers: part of a warp for each matrix.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/order_sizes.hpp>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/copy/other_triangle.cuh>
#include <batchol/tile/factor/register_triangle.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A complex kernel takes four times as long to compile, so there are fewer.
template <Scalar T>
using TinyOrders =
    std::conditional_t<RealScalar<T>, OrderSizes<2, 4, 8, 12, 16, 20, 24, 28, 32>, OrderSizes<2, 4, 8, 12, 16, 24, 32>>;

/// For a kernel that goes on to invert the factor. Larger complex ones have more code than the instruction cache holds.
template <Scalar T>
using InvertedOrders = std::conditional_t<RealScalar<T>, RowOrders, OrderSizes<4, 8, 12, 16>>;

/// The block that factors orders up to `Order`.
template <Scalar T, int Order>
struct TinyShape {
  /// Fewer lanes exchange less for each matrix, and need more registers.
  static constexpr int lanes = [] {
    if (Order <= 4) return Order;
    if (Order <= 12 || Order * sizeof(T) <= 64) return 8;
    return sizeof(T) < 16 || Order <= 16 ? 16 : 32;
  }();
  /// Small blocks spread a small batch over the GPU, but the smallest matrices finish faster than such blocks can
  /// start.
  static constexpr int threads = Order <= 8 ? 128 : 64;
  static constexpr int groups = threads / lanes;
  /// Sets the registers that the compiler aims at. Left to itself, which 0 means, it saves some by putting off updates,
  /// and so lengthens the chain of pivots by up to a third.
  static constexpr int resident_blocks = [] {
    if (Order <= 12) return 0;
    if (Order <= 16) return sizeof(T) == 8 ? 8 : 0;
    if (sizeof(T) == 4) return Order <= 24 ? 10 : 320 / std::max(Order, 40);
    return Order <= 20 ? 6 : 4;
  }();

  using Triangle = RegisterTriangle<T, lanes, Order>;

  /// For each group.
  __host__ __device__ static constexpr int shared_elements(const PotrfPart<T>& problem) {
    return Triangle::shared_elements(problem.l.layout() == Layout::row_major ||
                                     problem.a.layout() == Layout::row_major);
  }

  static ItemGrid grid(const PotrfPart<T>& problem) {
    return {
        .threads = threads, .shared_bytes = sizeof(T) * groups * shared_elements(problem), .items_per_block = groups};
  }

  /// For a kernel that goes on with each factor, in a `PackedTriangle`.
  static ItemGrid grid_with_factors(const PotrfPart<T>& problem) {
    ItemGrid larger = grid(problem);
    larger.shared_bytes += groups * sizeof(PackedTriangle<T, Order>);
    return larger;
  }
};

template <Scalar T, int Order>
__global__ void __launch_bounds__(TinyShape<T, Order>::threads, TinyShape<T, Order>::resident_blocks)
    potrf_tiny(PotrfPart<T> problem, int shared_elements) {
  using Shape = TinyShape<T, Order>;
  const GroupItem<Shape::lanes> place(problem.count());
  const auto [a, l, order] = problem.item(place.item);
  const int n = place.present ? order : 0;
  if (problem.mixed && __ballot_sync(all_lanes, n > 0) == 0) [[unlikely]] {
    if (place.leads()) problem.report(place.item, n, 0);
    return;
  }

  typename Shape::Triangle triangle(n, arch::dynamic_shared<T>() + place.group * shared_elements);
  triangle.load(a);
  const int status = triangle.factor();
  triangle.store(l);
  if (place.leads()) problem.report(place.item, n, status);
  if (problem.zero_other) clear_above_diagonal<Shape::lanes>(l, n, {place.lane, Shape::lanes});
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Potrf, Tiny, T> : NoScratch {
  static Verdict can_run(const detail::PotrfPart<T>& problem, const Device& device) {
    if (problem.a.step() != 1 || problem.l.step() != 1) return Verdict::no("it does not take interleaved items");
    return Orders::fits(problem.l.rows(), [&]<int Order>() {
      const detail::ItemGrid grid = detail::TinyShape<T, Order>::grid(problem);
      return detail::fits_device<detail::potrf_tiny<T, Order>>(device, grid.shared_bytes);
    });
  }

  static void launch(const detail::PotrfPart<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    Orders::with_least(problem.l.rows(), [&]<int Order>() {
      using Shape = detail::TinyShape<T, Order>;
      detail::launch_items<detail::potrf_tiny<T, Order>>(label<Potrf, Tiny>, problem, Shape::grid(problem),
                                                         Shape::shared_elements(problem));
    });
  }

 private:
  /// Only `float` has the registers to beat `Cta` beyond 32.
  using Orders =
      std::conditional_t<std::same_as<T, float>, detail::OrderSizes<2, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 48>,
                         detail::TinyOrders<T>>;
};

}  // namespace batchol
