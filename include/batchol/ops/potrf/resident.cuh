// potrf for small interleaved items: a block brings several on chip together, and eight lanes factor each.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/resident_items.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/tile/copy/block_copy.cuh>
#include <batchol/tile/copy/other_triangle.cuh>
#include <batchol/tile/factor/lane_rows.cuh>
#include <batchol/tile/solve/vector_solve.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Eight lanes factor a triangle of `size`, left-looking, and return how many pivots come before a failure. The whole
/// warp calls it.
template <Scalar T>
__device__ __forceinline__ int factor_in_lanes(Panel<T, true> l, int size) {
  const int lane = lane_index() % strip_width;
  int good = 0;
#pragma unroll 1
  for (int col = 0; col < size; col += strip_width) {
#pragma unroll 1
    for (int top = col; top < size; top += strip_width) {
      T x[1][strip_width] = {};
#pragma unroll 1
      for (int k = col - strip_width; k >= 0; k -= strip_width) {
        T known[strip_width];
        l.strip(k).from_row(top).read(lane, 0, known);
#pragma unroll
        for (int j = 0; j < strip_width; ++j) x[0][j] += strip_dot(known, l.strip(k).from_row(col), j);
      }
      T entries[strip_width];
      l.strip(col).from_row(top).read(lane, 0, entries);
#pragma unroll
      for (int j = 0; j < strip_width; ++j) x[0][j] = entries[j] - x[0][j];

      if (top > col) {
        substitute_forward(x[0], l, col, CholeskyBlock());
      } else {
        factor_lane_rows<strip_width, strip_width>(x, l.exchange(), [&](int k, Pivot<Real<T>> pivot) {
          if (lane == k) x[0][k] = pivot.root;
          if (lane == k) l.pivots(col).inverse_root[k] = pivot.inverse_root;
          if (pivot.root > 0) good = col + k + 1;
        });
      }
      l.strip(col).from_row(top).write(lane, 0, x[0]);
      __syncwarp();
    }
  }
  return good;
}

template <Scalar T>
__global__ void __launch_bounds__(resident_most_threads) potrf_resident(PotrfPart<T> problem, ResidentItems<T> items) {
  const auto largest = static_cast<int>(problem.l.rows());
  const std::int64_t first = std::int64_t{blockIdx.x} * items.slots;
  const auto [slot, team] = items.copier();
  const bool present = slot < items.slots && first + slot < problem.count();
  const auto [a, l, order] = problem.item(present ? first + slot : 0);
  const int n = present ? order : 0;
  const Panel<T, true> triangle = triangle_at(items.memory(slot), largest);

  fetch_blocks(strided(a), n, n, triangle, team);
  await_block_copies();
  if (const int group = thread_index() / strip_width; group < items.slots) {
    const int good = factor_in_lanes(triangle_at(items.memory(group), largest), round_up(largest, strip_width));
    if (thread_index() % strip_width == 0 && first + group < problem.count()) {
      const int own = problem.order(first + group);
      problem.report(first + group, own, good < own ? good + 1 : 0);
    }
  }
  __syncthreads();
  store_blocks(strided(l), n, n, triangle, team);
  if (problem.zero_other) clear_above_diagonal<strip_width>(l, n, team);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Potrf, Resident<8>, T> : NoScratch {
  static Verdict can_run(const detail::PotrfPart<T>& problem, const Device& device) {
    if (problem.l.rows() > largest) return Verdict::no("its largest order is", largest);
    return detail::fits_device<detail::potrf_resident<T>>(device, items(problem, device).grid().shared_bytes);
  }

  static void launch(const detail::PotrfPart<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    const detail::ResidentItems<T> shape = items(problem, device);
    detail::launch_items<detail::potrf_resident<T>>(label<Potrf, Resident<8>>, problem, shape.grid(), shape);
  }

 private:
  /// Longer sums would need the care that `update_strip` takes.
  static constexpr int largest = 64;
  static constexpr int lanes = detail::strip_width;

  static detail::ResidentItems<T> items(const detail::PotrfPart<T>& problem, const Device& device) {
    return {detail::triangle_bytes<T>(problem.l.rows()),
            lanes,
            lanes,
            detail::warp_size / lanes,
            problem.l.step() != 1,
            problem.count(),
            device};
  }
};

}  // namespace batchol
