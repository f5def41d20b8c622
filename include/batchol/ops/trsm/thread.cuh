// Solves with a thread for each item, one right-hand side after another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/device/thread_cholesky.cuh>
#include <batchol/ops/common/thread_kernel.cuh>
#include <batchol/ops/trsm/spec.hpp>
#include <batchol/tile/solve/thread_column.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T, int Order>
__global__ void __launch_bounds__(item_threads) solve_thread(SolveProblem<T> problem) {
  const GroupItem<1> place(problem.count());
  const int n = place.present ? problem.order(place.item) : 0;
  if (n == 0) return;
  const Strided<T> b = strided(problem.b[place.item]);
  device::ThreadCholesky<T, Order> cholesky(n);
  const Strided<const T> l = problem.triangle(place.item);
  cholesky.load_factor([&](int row, int col) { return row == col ? l.diagonal(row) : l(row, col); });
  for (std::int64_t col = 0; col < problem.b.cols(); ++col) {
    ThreadColumn<T, Order> column;
    column.load(b.from_col(col), n, {problem.conjugate});
    if (problem.forward) cholesky.trsm(column.x);
    if (problem.backward) cholesky.trsm(column.x, /*adjoint=*/true);
    column.store(b.from_col(col), n, {problem.conjugate});
  }
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <detail::SolveOperation Op, Scalar T>
struct Kernel<Op, Thread, T> : NoScratch {
  static Verdict can_run(const SolveProblem<T>& problem, const Device& device) {
    return detail::ThreadOrders::fits(
        problem.l.rows(), [&]<int Order>() { return detail::fits_device<detail::solve_thread<T, Order>>(device, 0); });
  }

  static void launch(const SolveProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    detail::ThreadOrders::with_least(problem.l.rows(), [&]<int Order>() {
      detail::launch_items<detail::solve_thread<T, Order>>(label<Op, Thread>, problem, detail::thread_grid);
    });
  }
};

}  // namespace batchol
