// potrf_jitter for matrices so small that a second launch would show: `Tiny` goes round again by itself.
#pragma once

#include <batchol/ops/potrf/tiny.cuh>
#include <batchol/ops/potrf_jitter/shifts.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

using JitterOrders = OrderSizes<2, 4, 8, 12, 16>;

template <Scalar T, int Order>
__global__ void __launch_bounds__(TinyShape<T, Order>::threads) jitter_tiny(RetryProblem<T> problem) {
  using Shape = TinyShape<T, Order>;
  const GroupItem<Shape::lanes> place(problem.count());
  const int order = place.present ? problem.order(place.item) : 0;
  ShiftSequence<T> shifts(problem, place.item, order);

  // A group that is done holds an empty matrix while others in its warp go on.
#pragma unroll 1
  for (bool busy = place.present; __ballot_sync(all_lanes, busy) != 0;) {
    typename Shape::Triangle triangle(busy ? order : 0,
                                      arch::dynamic_shared<T>() + place.group * Shape::shared_elements(problem));
    triangle.load(problem.a[place.item]);
    triangle.shift_diagonal(shifts.current());
    const int status = triangle.factor();
    triangle.store(problem.l[place.item]);
    if (busy && place.lane == 0) problem.report(place.item, order, status);
    busy = busy && status > 0 && shifts.advance();
  }
  if (place.leads()) problem.jitter.set(place.item, shifts.reported());
  if (problem.zero_other) clear_above_diagonal<Shape::lanes>(problem.l[place.item], order, {place.lane, Shape::lanes});
}

/// Stands in for `Tiny`'s launch, and for the second attempts.
template <Scalar T>
void launch_jitter_tiny(const RetryProblem<T>& problem) {
  JitterOrders::with_least(problem.l.rows(), [&]<int Order>() {
    launch_items<jitter_tiny<T, Order>>(label<PotrfJitter, Tiny>, problem, TinyShape<T, Order>::grid(problem));
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
