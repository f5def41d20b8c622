// potrf_jitter in registers, as `Tiny` factors.
#pragma once

#include <batchol/ops/potrf/tiny.cuh>
#include <batchol/ops/potrf_jitter/shifts.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

using JitterOrders = OrderSizes<2, 4, 8, 12, 16, 24, 32>;

/// Up to this order a second launch would show, so the kernel makes the first attempt too.
inline constexpr int largest_fused_jitter = 16;

template <Scalar T, int Order>
__global__ void __launch_bounds__(TinyShape<T, Order>::threads) jitter_tiny(RetryProblem<T> problem, bool attempted) {
  using Shape = TinyShape<T, Order>;
  const GroupItem<Shape::lanes> place(problem.count());
  const int order = place.present ? problem.order(place.item) : 0;
  ShiftSequence<T> shifts(problem, order);
  const auto retries = [&](int status) {
    return status > 0 && shifts.advance([&] { return largest_diagonal(problem.a[place.item], order); });
  };
  bool busy = place.present && (!attempted || retries(problem.info[place.item]));

  // A group that is done holds an empty matrix while others in its warp go on.
#pragma unroll 1
  while (__ballot_sync(all_lanes, busy) != 0) {
    typename Shape::Triangle triangle(busy ? order : 0,
                                      arch::dynamic_shared<T>() + place.group * Shape::shared_elements(problem));
    triangle.load(problem.a[place.item]);
    triangle.shift_diagonal(shifts.current());
    const int status = triangle.factor();
    triangle.store(problem.l[place.item]);
    if (busy && place.lane == 0) problem.report(place.item, order, status);
    busy = busy && retries(status);
  }
  if (place.leads()) problem.jitter.set(place.item, shifts.reported());
  if (problem.zero_other && !attempted)
    clear_above_diagonal<Shape::lanes>(problem.l[place.item], order, {place.lane, Shape::lanes});
}

/// The retries, and the first attempt unless that has been `attempted`.
template <Scalar T>
void launch_jitter_tiny(const RetryProblem<T>& problem, bool attempted) {
  JitterOrders::with_least(problem.l.rows(), [&]<int Order>() {
    launch_items<jitter_tiny<T, Order>>(label<PotrfJitter, Tiny>, problem, TinyShape<T, Order>::grid(problem),
                                        attempted);
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
