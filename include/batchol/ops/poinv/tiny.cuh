// poinv in one kernel: potrf's `Tiny`, whose lanes go on to invert their rows.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/poinv/spec.hpp>
#include <batchol/ops/potrf/tiny.cuh>
#include <batchol/tile/layout/packed_triangle.cuh>
#include <batchol/tile/solve/small_inverse.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Each element of the inverse has a term from the last pivot, so a failure makes all of them NaN.
template <Scalar T, int Order>
__global__ void __launch_bounds__(TinyShape<T, Order>::threads, TinyShape<T, Order>::resident_blocks)
    poinv_tiny(PoinvProblem<T> problem, int exchanged) {
  using Shape = TinyShape<T, Order>;
  const GroupItem<Shape::lanes> place(problem.count());
  const auto [a, inverse, order] = problem.factor.item(place.item);
  const int n = place.present ? order : 0;
  auto* const factors = arch::dynamic_shared<PackedTriangle<T, Order>>();

  typename Shape::Triangle triangle(n, reinterpret_cast<T*>(factors + Shape::groups) + place.group * exchanged);
  triangle.load(a);
  const int status = triangle.factor();
  triangle.copy_to(factors[place.group]);
  if (place.leads()) problem.factor.report(place.item, n, status);
  invert_small<Shape::lanes>(factors[place.group], n, place.lane, true, [] { __syncwarp(); });
  factors[place.group].template store<Shape::lanes>(strided(inverse), n, place.lane, problem.both_triangles);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Poinv, Tiny, T> : NoScratch {
  static Verdict can_run(const detail::PoinvProblem<T>& problem, const Device& device) {
    const detail::PotrfPart<T>& factor = problem.factor;
    if (factor.a.step() != 1 || factor.l.step() != 1) return Verdict::no("it does not take interleaved items");
    return Orders::fits(factor.l.rows(), [&]<int Order>() {
      return detail::fits_device<detail::poinv_tiny<T, Order>>(
          device, detail::TinyShape<T, Order>::grid_with_factors(factor).shared_bytes);
    });
  }

  static void launch(const detail::PoinvProblem<T>& problem, const Device& /*device*/,
                     std::span<std::byte> /*scratch*/) {
    Orders::with_least(problem.factor.l.rows(), [&]<int Order>() {
      using Shape = detail::TinyShape<T, Order>;
      detail::launch_items<detail::poinv_tiny<T, Order>>(label<Poinv, Tiny>, problem,
                                                         Shape::grid_with_factors(problem.factor),
                                                         Shape::shared_elements(problem.factor));
    });
  }

 private:
  using Orders = detail::InvertedOrders<T>;
};

}  // namespace batchol
