// Inverses of small triangles: the triangle in shared memory, and a row of the result in each lane's registers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/order_sizes.hpp>
#include <batchol/ops/trtri/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/packed_triangle.cuh>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int tiny_inverse_threads = 128;

/// Each of a group's lanes replaces its row of the triangle, once all have finished reading.
template <Scalar T, int Order>
__device__ __forceinline__ void replace_rows(PackedTriangle<T, Order>& triangle, int row, const T (&x)[Order]) {
  __syncwarp();
#pragma unroll
  for (int col = 0; col < Order; ++col) {
    if (col <= row) triangle(row, col) = x[col];
  }
  __syncwarp();
}

/// L becomes W = L^-1. Each lane solves x L = e for its own row, reading what all the others read.
template <Scalar T, int Order>
__device__ __forceinline__ void invert_rows(PackedTriangle<T, Order>& l, int n, int row) {
  l(row, row) = Divisor<T>::of(l(row, row)).divide(T(1));
  __syncwarp();
  T x[Order];
#pragma unroll
  for (int col = 0; col < Order; ++col) x[col] = T(col == row ? 1 : 0);
#pragma unroll
  for (int k = Order - 1; k >= 0; --k) {
    if (k >= n) continue;
    x[k] = times(x[k], l(k, k));
#pragma unroll
    for (int col = 0; col < k; ++col) x[col] = minus_product(x[col], x[k], conjugate(l(k, col)));
  }
  replace_rows(l, row, x);
}

/// W becomes the lower triangle of W^H W.
template <Scalar T, int Order>
__device__ __forceinline__ void multiply_rows(PackedTriangle<T, Order>& w, int n, int row) {
  T x[Order] = {};
#pragma unroll
  for (int k = Order - 1; k >= 0; --k) {
    if (k >= n) continue;
    const T own = k >= row ? w(k, row) : T(0);
#pragma unroll
    for (int col = 0; col <= k; ++col) x[col] = plus_product(x[col], w(k, col), own);
  }
  replace_rows(w, row, x);
  w(row, row) = real_part(w(row, row));
  __syncwarp();
}

template <Scalar T, int Order>
__global__ void __launch_bounds__(tiny_inverse_threads) invert_tiny(InverseProblem<T> problem) {
  const GroupItem<Order> place(problem.count());
  const int n = place.present ? problem.l.order(place.item) : 0;
  const Matrix<T> matrix = problem.l[place.item];

  auto& triangle = arch::dynamic_shared<PackedTriangle<T, Order>>()[place.group];
  triangle.fetch(matrix, n, {0, 1});
  arch::commit_copies();
  arch::wait_for_copies<0>();
  __syncwarp();

  const int status = first_index_where<Order>(n, [&](int k) { return is_singular(triangle(k, k)); });
  invert_rows(triangle, n, place.lane);
  if (problem.wanted != Inverse::of_triangle) multiply_rows(triangle, n, place.lane);
  if (status == 0) triangle.store(matrix, n, problem.wanted == Inverse::of_product_whole);
  if (place.leads()) problem.info[place.item] = n < 0 ? -1 : status;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::InverseOperation Op, Scalar T>
struct Kernel<Op, Tiny, T> : NoScratch {
  static Verdict can_run(const InverseProblem<T>& problem, const Device& device) {
    return Orders::fits(problem.l.rows(), [&]<int Order>() {
      return detail::fits_device<detail::invert_tiny<T, Order>>(device, grid<Order>.shared_bytes);
    });
  }

  static void launch(const InverseProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    Orders::with_least(problem.l.rows(), [&]<int Order>() {
      detail::launch_items<detail::invert_tiny<T, Order>>(label<Op, Tiny>, problem, grid<Order>);
    });
  }

 private:
  using Orders = detail::OrderSizes<4, 8, 16, 32>;

  template <int Order>
  static constexpr detail::ItemGrid grid = {
      .threads = detail::tiny_inverse_threads,
      .shared_bytes = detail::tiny_inverse_threads / Order * sizeof(detail::PackedTriangle<T, Order>),
      .items_per_block = detail::tiny_inverse_threads / Order};
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
