// posv in one kernel, with a thread for each matrix.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/device/thread_cholesky.cuh>
#include <batchol/ops/common/thread_kernel.cuh>
#include <batchol/ops/posv/fused.hpp>
#include <batchol/tile/solve/thread_column.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The larger orders take so many registers that whole blocks of the usual size would leave a third of them unused.
template <int Order>
inline constexpr int posv_threads = Order <= 4 ? item_threads : item_threads / 2;

template <Scalar T, int Order>
__global__ void __launch_bounds__(posv_threads<Order>) posv_thread(FusedProblem<T> problem) {
  const GroupItem<1> place(problem.count());
  if (!place.present) return;
  const auto [a, rhs, n] = problem.item(place.item);
  const Strided<T> b = strided(rhs);
  ThreadColumn<T, Order> column;
  column.load(b, problem.b.cols() > 0 ? n : 0, {problem.conjugate});

  device::ThreadCholesky<T, Order> cholesky(n);
  const int status = cholesky.potrf(a);
  cholesky.store(a);
  problem.info[place.item] = n < 0 ? -1 : status;
#pragma unroll 1
  for (std::int64_t col = 0; col < problem.b.cols() && status == 0; ++col) {
    if (col > 0) column.load(b.from_col(col), n, {problem.conjugate});
    cholesky.potrs(column.x);
    column.store(b.from_col(col), n, {problem.conjugate});
  }
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Posv, Thread, T> : NoScratch {
  static Verdict can_run(const PosvProblem<T>& problem, const Device& device) {
    if (const Verdict verdict = detail::FusedProblem<T>::accepts(problem); !verdict) return verdict;
    return detail::ThreadOrders::fits(problem.factor.l.rows(), [&]<int Order>() {
      return detail::fits_device<detail::posv_thread<T, Order>>(device, 0);
    });
  }

  static void launch(const PosvProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    detail::ThreadOrders::with_least(problem.factor.l.rows(), [&]<int Order>() {
      detail::launch_items<detail::posv_thread<T, Order>>(
          label<Posv, Thread>, detail::FusedProblem(problem),
          {.threads = detail::posv_threads<Order>, .items_per_block = detail::posv_threads<Order>});
    });
  }
};

}  // namespace batchol
