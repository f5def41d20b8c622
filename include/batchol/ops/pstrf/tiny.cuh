// pstrf of small matrices: a lane keeps a row of L in its registers, and only the rows' places are exchanged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <cuda/std/limits>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/order_sizes.hpp>
#include <batchol/ops/pstrf/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/layout/packed_triangle.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The row of A that has the lane's number, on its way to a row of L. The whole warp calls each method.
template <Scalar T, int Order>
class PivotedRow {
 public:
  __device__ __forceinline__ PivotedRow(const PackedTriangle<T, Order>& a, int n)
      : a_(a), left_(lane() < n ? as_candidate(real_part(a(lane(), lane()))) : taken) {}

  /// The largest diagonal entry that is left, or infinity if one is not finite.
  __device__ __forceinline__ Real<T> largest() const {
    Real<T> value = left_;
#pragma unroll
    for (int step = 1; step < Order; step *= 2) value = fmax(value, broadcast<warp_size>(value, lane_index() ^ step));
    return value;
  }

  /// Fails the item if what is left of the row's diagonal entry is under the `floor`.
  __device__ __forceinline__ void hold_to(Real<T> floor) {
    if (left_ != taken) left_ = as_candidate(left_, floor);
  }

  /// Takes step `j` with the first row that has that entry, in the groups that are `active`.
  __device__ __forceinline__ void pivot(int j, Real<T> entry, Real<T> floor, bool active) {
    const auto [place, source] = divided(least_in_lanes<Order>(left_ == entry ? place_ * Order + lane() : ~0U), Order);
    T sum = 0;
#pragma unroll
    for (int k = Order - 1; k >= 0; --k) {
      if (k < j) sum = plus_product(sum, l_[k], broadcast<Order>(l_[k], source));
    }
    if (!active || left_ == taken) return;

    const Pivot<Real<T>> root = take_root(entry);
    const T given = a_(max(lane(), source), min(lane(), source));
    l_[j] = ((lane() > source ? given : conjugate(given)) - sum) * root.inverse_root;
    left_ = as_candidate(real_part(minus_product(T(left_), l_[j], l_[j])), floor);
    if (place_ == j) place_ = place;
    if (lane() != source) return;
    l_[j] = root.root;
    place_ = j;
    left_ = taken;
  }

  /// The row's number in L.
  __device__ __forceinline__ int place() const { return place_; }

  __device__ __forceinline__ void copy_to(PackedTriangle<T, Order>& l) const {
#pragma unroll
    for (int k = 0; k < Order; ++k) {
      if (k <= place_) l(place_, k) = l_[k];
    }
  }

 private:
  static constexpr Real<T> taken = -cuda::std::numeric_limits<Real<T>>::infinity();

  __device__ __forceinline__ static int lane() { return lane_index() & (Order - 1); }

  const PackedTriangle<T, Order>& a_;
  /// Of the row's diagonal entry, until the row is `taken`.
  Real<T> left_;
  int place_ = lane();
  T l_[Order] = {};
};

inline constexpr int tiny_pstrf_threads = 64;

template <Scalar T, int Order>
__global__ void __launch_bounds__(tiny_pstrf_threads) pstrf_tiny(PivotedProblem<T> problem) {
  const GroupItem<Order> own(problem.count());
  const int n = own.present ? problem.a.order(own.item) : 0;
  const Strided<T> matrix = strided(problem.a[own.item]);
  auto& a = arch::dynamic_shared<PackedTriangle<T, Order>>()[own.group];
  a.fetch(matrix, n, own.lane);
  arch::commit_copies();
  arch::wait_for_copies<0>();
  __syncwarp();

  PivotedRow<T, Order> row(a, n);
  const PivotScale<Real<T>> scale(n, row.largest(), problem.tolerance);
  row.hold_to(scale.floor());
  int rank = n;
#pragma unroll
  for (int j = 0; j < Order; ++j) {
    if (__ballot_sync(all_lanes, j < rank) == 0) continue;
    const Real<T> largest = row.largest();
    if (j < rank) rank = problem.rank_at(j, n, largest, scale);
    row.pivot(j, largest, scale.floor_after(largest), j < rank);
  }

  __syncwarp();
  row.copy_to(a);
  __syncwarp();
  a.store(matrix, n, own.lane, /*mirrored=*/false);
  if (own.lane < n) problem.pivots_of(own.item)[row.place()] = own.lane;
  if (own.leads()) problem.rank[own.item] = rank;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Pstrf, Tiny, T> : NoScratch {
  static Verdict can_run(const detail::PivotedProblem<T>& problem, const Device& device) {
    return Orders::fits(problem.a.rows(), [&]<int Order>() {
      return detail::fits_device<detail::pstrf_tiny<T, Order>>(device, grid<Order>.shared_bytes);
    });
  }

  static void launch(const detail::PivotedProblem<T>& problem, const Device& /*device*/,
                     std::span<std::byte> /*scratch*/) {
    Orders::with_least(problem.a.rows(), [&]<int Order>() {
      detail::launch_items<detail::pstrf_tiny<T, Order>>(label<Pstrf, Tiny>, problem, grid<Order>);
    });
  }

 private:
  using Orders = detail::OrderSizes<8, 16, 32>;

  template <int Order>
  static constexpr detail::ItemGrid grid =
      detail::group_grid<detail::PackedTriangle<T, Order>>(detail::tiny_pstrf_threads, Order);
};

}  // namespace batchol
