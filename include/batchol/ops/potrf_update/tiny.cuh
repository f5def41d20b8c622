// Updates of small factors: the triangle in shared memory, and a row in each lane.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/order_sizes.hpp>
#include <batchol/ops/potrf_update/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/factor/lane_update.cuh>
#include <batchol/tile/layout/packed_triangle.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int tiny_update_threads = 128;

/// It takes `Columns` vectors at a time.
template <Scalar T, int Order, int Columns>
__global__ void __launch_bounds__(tiny_update_threads) update_tiny(UpdateProblem<T> problem) {
  const GroupItem<Order> place(problem.count());
  const int n = place.present ? problem.order(place.item) : 0;
  const Strided<T> matrix = strided(problem.l[place.item]);
  auto& l = arch::dynamic_shared<PackedTriangle<T, Order>>()[place.group];
  const auto vectors = [&](std::int64_t first) {
    return UpdateRows<T, Columns, Order>(problem.vectors(place.item, 0, first), n, problem.x.cols() - first,
                                         problem.downdate);
  };

  l.fetch(matrix, n, place.lane);
  arch::commit_copies();
  UpdateRows<T, Columns, Order> x = vectors(0);
  arch::wait_for_copies<0>();
  __syncwarp();
  const auto triangle = [&](int row, int col) -> T& { return l(row, col); };
  const auto largest = static_cast<int>(problem.l.rows());
  x.turn_columns(triangle, n, largest);
  int status = 0;
#pragma unroll 1
  for (std::int64_t done = Columns;; done += Columns) {
    status = x.update(triangle, n, largest, [](int /*k*/, const auto& /*transform*/) {});
    if (done >= problem.x.cols()) break;
    x = vectors(done);
  }
  __syncwarp();
  l.store(matrix, n, place.lane, /*mirrored=*/false);
  if (place.leads()) problem.info[place.item] = n < 0 ? -1 : status;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<PotrfUpdate, Tiny, T> : NoScratch {
  static Verdict can_run(const detail::UpdateProblem<T>& problem, const Device& device) {
    return Orders::fits(problem.l.rows(), [&]<int Order>() {
      return detail::fits_device<detail::update_tiny<T, Order, 1>>(device, grid<Order>.shared_bytes);
    });
  }

  static void launch(const detail::UpdateProblem<T>& problem, const Device& /*device*/,
                     std::span<std::byte> /*scratch*/) {
    Orders::with_least(problem.l.rows(), [&]<int Order>() {
      constexpr int many = std::min(Order, sizeof(T) <= 8 ? 16 : 8);
      constexpr Label name = label<PotrfUpdate, Tiny>;
      if (problem.x.cols() <= 2)
        return detail::launch_items<detail::update_tiny<T, Order, 1>>(name, problem, grid<Order>);
      detail::launch_items<detail::update_tiny<T, Order, many>>(name, problem, grid<Order>);
    });
  }

 private:
  using Orders = detail::OrderSizes<4, 8, 16, 32>;

  template <int Order>
  static constexpr detail::ItemGrid grid =
      detail::group_grid<detail::PackedTriangle<T, Order>>(detail::tiny_update_threads, Order);
};

}  // namespace batchol
