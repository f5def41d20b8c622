// Inverses of small triangles: the triangle in shared memory, and a row of the result in each thread's registers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/order_sizes.hpp>
#include <batchol/ops/trtri/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/layout/packed_triangle.cuh>
#include <batchol/tile/solve/small_inverse.cuh>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int tiny_inverse_threads = 128;

/// A block has `slots` items, and a thread for each of their rows.
template <Scalar T, int Order>
__global__ void __launch_bounds__(tiny_inverse_threads) invert_tiny(InverseProblem<T> problem, int slots) {
  const auto rows = static_cast<int>(problem.l.rows());
  const bool interleaved = problem.l.step() != 1;
  const auto [high, low] = divided(thread_index(), interleaved ? slots : rows);
  const int slot = interleaved ? low : high;
  const int row = interleaved ? high : low;
  const std::int64_t item = std::int64_t{blockIdx.x} * slots + slot;
  const bool present = slot < slots && row < rows && item < problem.count();
  const int n = present ? problem.order(item) : 0;
  const Strided<T> matrix = problem.triangle(present ? item : 0);
  auto* const triangles = arch::dynamic_shared<PackedTriangle<T, Order>>();
  auto& triangle = triangles[present ? slot : 0];
  unsigned& first_singular = reinterpret_cast<unsigned*>(triangles + slots)[present ? slot : 0];

  triangle.fetch(matrix, n, row);
  arch::commit_copies();
  if (present && row == 0) first_singular = ~0U;
  arch::wait_for_copies<0>();
  __syncthreads();

  if (row < n && is_singular(triangle(row, row))) atomicMin(&first_singular, static_cast<unsigned>(row));
  invert_small<Order>(triangle, n, row, problem.wanted != Inverse::of_triangle, [] { __syncthreads(); });
  const auto status = static_cast<int>(first_singular + 1);
  if (status == 0) triangle.store(matrix, n, row, problem.wanted == Inverse::of_product_whole);
  if (present && row == 0) problem.info[item] = n < 0 ? -1 : status;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::InverseOperation Op, Scalar T>
struct Kernel<Op, Tiny, T> : NoScratch {
  static Verdict can_run(const InverseProblem<T>& problem, const Device& device) {
    return detail::RowOrders::fits(problem.l.rows(), [&]<int Order>() {
      return detail::fits_device<detail::invert_tiny<T, Order>>(device, grid<Order>(problem).shared_bytes);
    });
  }

  static void launch(const InverseProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    detail::RowOrders::with_least(problem.l.rows(), [&]<int Order>() {
      detail::launch_items<detail::invert_tiny<T, Order>>(label<Op, Tiny>, problem, grid<Order>(problem),
                                                          slots(problem));
    });
  }

 private:
  static int slots(const InverseProblem<T>& problem) {
    return detail::tiny_inverse_threads / static_cast<int>(problem.l.rows());
  }

  template <int Order>
  static detail::ItemGrid grid(const InverseProblem<T>& problem) {
    return {.threads = detail::tiny_inverse_threads,
            .shared_bytes = slots(problem) * (sizeof(detail::PackedTriangle<T, Order>) + sizeof(unsigned)),
            .items_per_block = slots(problem)};
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
