// posv in one kernel: potrf's `Tiny`, whose lanes go on to substitute, one right-hand side after another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/posv/fused.hpp>
#include <batchol/ops/potrf/tiny.cuh>
#include <batchol/tile/layout/packed_triangle.cuh>
#include <batchol/tile/solve/lane_columns.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T, int Order>
__global__ void __launch_bounds__(TinyShape<T, Order>::threads, TinyShape<T, Order>::resident_blocks)
    posv_tiny(FusedProblem<T> problem) {
  using Shape = TinyShape<T, Order>;
  const GroupItem<Shape::lanes> place(problem.count());
  const auto [a, rhs, order] = problem.item(place.item);
  const int n = place.present ? order : 0;
  const Strided<T> b = strided(rhs);
  auto* const factors = arch::dynamic_shared<PackedTriangle<T, Order>>();
  const int exchanged = Shape::Triangle::shared_elements(a.layout() == Layout::row_major);

  typename Shape::Triangle triangle(n, reinterpret_cast<T*>(factors + Shape::groups) + place.group * exchanged);
  LaneColumns<T, Shape::lanes, Order, 1> x(n);
  triangle.load(a);
  x.load(b, problem.b.cols(), {problem.conjugate});
  const int status = triangle.factor();
  triangle.copy_to(factors[place.group]);
  triangle.store(a);
  if (place.leads()) problem.info[place.item] = n < 0 ? -1 : status;

#pragma unroll 1
  for (std::int64_t col = 0; col < problem.b.cols(); ++col) {
    const int columns = status == 0 ? 1 : 0;
    if (col > 0) x.load(b.from_col(col), columns, {problem.conjugate});
    x.template solve<Real<T>>(factors[place.group], true, true);
    x.store(b.from_col(col), columns, {problem.conjugate});
  }
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Posv, Tiny, T> : NoScratch {
  static Verdict can_run(const PosvProblem<T>& problem, const Device& device) {
    if (const Verdict verdict = detail::FusedProblem<T>::accepts(problem); !verdict) return verdict;
    if (problem.factor.l.step() != 1) return Verdict::no("it does not take interleaved items");
    return Orders::fits(problem.factor.l.rows(), [&]<int Order>() {
      return detail::fits_device<detail::posv_tiny<T, Order>>(device, grid<Order>(problem).shared_bytes);
    });
  }

  static void launch(const PosvProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    const detail::FusedProblem<T> fused(problem);
    Orders::with_least(fused.a.rows(), [&]<int Order>() {
      detail::launch_items<detail::posv_tiny<T, Order>>(label<Posv, Tiny>, fused, grid<Order>(problem));
    });
  }

 private:
  using Orders = detail::TinyOrders<T>;

  template <int Order>
  static detail::ItemGrid grid(const PosvProblem<T>& problem) {
    return detail::TinyShape<T, Order>::grid_with_factors(problem.factor);
  }
};

}  // namespace batchol
