// potrf with a thread for each matrix. Neighbouring threads meet in memory where items are interleaved.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/device/thread_cholesky.cuh>
#include <batchol/ops/common/thread_kernel.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/tile/copy/other_triangle.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T, int Order>
__global__ void __launch_bounds__(item_threads) potrf_thread(PotrfPart<T> problem) {
  const GroupItem<1> place(problem.count());
  if (!place.present) return;
  const auto [a, l, n] = problem.item(place.item);
  device::ThreadCholesky<T, Order> cholesky(n);
  const int status = cholesky.potrf(a);
  cholesky.store(l);
  problem.report(place.item, n, status);
  if (problem.zero_other) clear_above_diagonal<1>(l, n, {0, 1});
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Potrf, Thread, T> : NoScratch {
  static Verdict can_run(const detail::PotrfPart<T>& problem, const Device& device) {
    return detail::ThreadOrders::fits(
        problem.l.rows(), [&]<int Order>() { return detail::fits_device<detail::potrf_thread<T, Order>>(device, 0); });
  }

  static void launch(const detail::PotrfPart<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    detail::ThreadOrders::with_least(problem.l.rows(), [&]<int Order>() {
      detail::launch_items<detail::potrf_thread<T, Order>>(label<Potrf, Thread>, problem, detail::thread_grid);
    });
  }
};

}  // namespace batchol
