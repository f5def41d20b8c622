// The gradient of a factorization, with a thread for each item.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

#include <batchol/device/thread_cholesky.cuh>
#include <batchol/ops/common/thread_kernel.cuh>
#include <batchol/ops/potrf_backward/spec.hpp>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int backward_threads = item_threads / 4;

template <Scalar T, int Order>
__global__ void __launch_bounds__(backward_threads) backward_thread(BackwardProblem<T> problem) {
  const GroupItem<1> place(problem.count());
  const int n = place.present ? problem.order(place.item) : 0;
  if (n == 0) return;
  const Strided<const T> given = strided(problem.l[place.item]);
  const Strided<const T> l_bar = strided(problem.l_bar[place.item]);
  const auto for_each_lower = [](auto visit) {
#pragma unroll
    for (int e = 0; e < Order * Order; ++e) {
      if (e % Order >= e / Order) visit(e % Order, e / Order);
    }
  };

  T l[Order][Order];
  T columns[Order][Order] = {};
  for_each_lower([&](int row, int col) {
    l[row][col] = row < n ? given(row, col) : T(0);
    columns[col][row] = row < n ? l_bar(row, col) : T(0);
  });
  // Each element of the lower triangle of L^H l_bar takes only those of its column from its own down.
  for_each_lower([&](int row, int col) {
    T sum = 0;
#pragma unroll
    for (int k = row; k < Order; ++k) sum = plus_product(sum, columns[col][k], l[k][row]);
    columns[col][row] = sum * Real<T>(row == col ? 0.25 : 0.5);
  });

  device::ThreadCholesky<T, Order> cholesky(n);
  cholesky.load_factor([&](int row, int col) { return l[row][col]; });
  T rows[Order][Order];
#pragma unroll
  for (int col = 0; col < Order; ++col) {
    cholesky.trsm(columns[col], /*adjoint=*/true);
#pragma unroll
    for (int row = 0; row < Order; ++row) rows[row][col] = conjugate(columns[col][row]);
  }
#pragma unroll
  for (int row = 0; row < Order; ++row) cholesky.trsm(rows[row], /*adjoint=*/true);

  const Strided<T> a_bar = strided(problem.a_bar[place.item]);
  for_each_lower([&](int row, int col) {
    if (row < n) set_hermitian(a_bar, row, col, conjugate(rows[row][col]) + rows[col][row]);
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<PotrfBackward, Thread, T> : NoScratch {
  static Verdict can_run(const detail::BackwardProblem<T>& problem, const Device& device) {
    return Orders::fits(problem.l.rows(),
                        [&]<int Order>() { return detail::fits_device<detail::backward_thread<T, Order>>(device, 0); });
  }

  static void launch(const detail::BackwardProblem<T>& problem, const Device& /*device*/,
                     std::span<std::byte> /*scratch*/) {
    Orders::with_least(problem.l.rows(), [&]<int Order>() {
      detail::launch_items<detail::backward_thread<T, Order>>(
          label<PotrfBackward, Thread>, problem,
          {.threads = detail::backward_threads, .items_per_block = detail::backward_threads});
    });
  }

 private:
  /// A triangle and a square must fit a thread's registers.
  using Orders = std::conditional_t<sizeof(T) <= 8, detail::OrderSizes<2, 4, 6>, detail::OrderSizes<2, 4>>;
};

}  // namespace batchol
