// Factorization of a panel in shared memory, left-looking, a strip at a time.
#pragma once

#include <cuda/std/limits>

#include <batchol/base/standard.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/factor/lane_rows.cuh>
#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/layout/strip.cuh>
#include <batchol/tile/product/product.cuh>
#include <batchol/tile/solve/panel_solve.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

template <RealScalar R>
__device__ __forceinline__ bool failed_on_subnormal(const StripPivots<R>& pivots) {
  if (pivots.inverse_root[strip_width - 1] > 0) return false;
  bool found = false;
#pragma unroll
  for (const R value : pivots.value) found |= value > 0 && value < cuda::std::numeric_limits<R>::min();
  return found;
}

/// A warp factors the head of the strip at `col`: its diagonal block, and the 24 rows below. Nothing that follows reads
/// the diagonal itself, so its roots are left for later.
///
/// This chain of pivots is what a block waits for, so there are two short cuts for kernels that have the registers.
/// With `Copies`, each lane factors a copy of the diagonal block, with no exchange between lanes. And if subnormal
/// pivots fail, they get a second attempt.
template <Subnormals Attempt, bool Copies, Scalar T, bool Packed>
__device__ __forceinline__ void factor_head(Panel<T, Packed> panel, int height, int col) {
  constexpr int copied_rows = Copies ? strip_width : 0;
  const Strip<T> head = panel.strip(col).from_row(col);
  const int row = min(lane_index(), height - col - 1);
  T x[copied_rows + 1][strip_width];
#pragma unroll
  for (int slot = 0; slot <= copied_rows; ++slot) head.read(slot < copied_rows ? slot : row, 0, x[slot]);

  StripPivots<Real<T>> pivots;
  factor_lane_rows<(copied_rows > 0 ? 1 : warp_size), strip_width, Attempt>(
      x, panel.exchange(), [&](int k, Pivot<Real<T>> pivot) {
        pivots.value[k] = pivot.value;
        pivots.inverse_root[k] = pivot.inverse_root;
      });
  __syncwarp();  // Every lane has read the rows that others will write.
  if constexpr (Attempt == Subnormals::fail) {
    if (failed_on_subnormal(pivots)) return factor_head<Subnormals::work, false>(panel, height, col);
  }

  if (row == lane_index()) head.write(row, 0, x[copied_rows]);
  if (lane_index() == 0) panel.pivots(col) = pivots;
}

/// One of `helpers` warps takes its share of what can be done while the head of the strip at `col` is factored: to
/// bring the next strip's head, and the rest of this strip, up to date with the columns before `col`.
template <Units With, Scalar T, bool Packed>
__device__ __forceinline__ void look_ahead(Panel<T, Packed> panel, int height, int width, int col, int helper,
                                           int helpers) {
  const int next = col + strip_width;
  const int first = next < width ? 0 : warp_size;
  // Two tiles at a time take fewer instructions, where that leaves no helper idle. Other kernels would spill.
  constexpr bool takes_two = RealScalar<T> && Packed;
  const int step = takes_two && height - col - first > helpers * tile_height ? warp_size : tile_height;
  for (int top = first + helper * step; col + top < height; top += helpers * step) {
    const int target = top < warp_size ? next : col;
    const int rows = min(height - target - top, step);
    if (takes_two && rows > tile_height) {
      update_strip<warp_size, With>(panel, height, target + top, target, 0, col);
    } else if (rows > 0) {
      update_strip<tile_height, With>(panel, height, target + top, target, 0, col);
    }
  }
}

/// Work that a block's helper warps do beside each head, for a panel that moves while it is factored.
template <class Traffic>
concept PanelTraffic = requires(const Traffic& traffic, int col, Team helpers) {
  traffic.move(col, helpers);  // by each helper, when the strips before `col` are finished
  traffic.await();             // by each warp; after a barrier, the two strips that follow `col` are there
};

struct NoTraffic {
  __device__ __forceinline__ void move(int /*col*/, Team /*helpers*/) const {}
  __device__ __forceinline__ void await() const {}
};

/// The block factors a `height` x `width` panel whose top is a diagonal block; both are multiples of 8. Barriers before
/// the call are the caller's; the call ends in one. The bits do not depend on the number of warps. The diagonal is left
/// to `set_root`.
///
/// For each strip, one warp factors the head while the others look ahead; then all solve the rows below the head.
template <Units With = Units::tensor_cores, Scalar T, bool Packed, PanelTraffic Traffic>
__device__ __forceinline__ void factor_strips(Panel<T, Packed> panel, int height, int width, const Traffic& traffic) {
  const int warps = warp_count();
  const int helpers = max(warps - 1, 1);
  int role = warp_index();
  for (int col = 0; col < width; col += strip_width) {
    // The last helpers have the least to look ahead to, so they come first in moving.
    if (role < helpers) traffic.move(col, {helpers - 1 - role, helpers});
    if (role == warps - 1) {
      if (col > 0) update_strip<warp_size, With>(panel, height, col, col, col - strip_width, col);
      __syncwarp();
      factor_head<sizeof(Real<T>) == 8 ? Subnormals::fail : Subnormals::work, std::same_as<T, double>>(panel, height,
                                                                                                       col);
    }
    if (role < helpers && col > 0) look_ahead<With>(panel, height, width, col, role, helpers);
    traffic.await();
    __syncthreads();

    if (const int tail = col + warp_size; tail < height) {
      for (int row = tail + role * warp_size + lane_index(); row < height; row += thread_count()) {
        CholeskyBlock top;
        solve_row(panel, row, col, top);
      }
      __syncthreads();
    }
    // Roles rotate, or the pivots of all resident blocks would queue on one of the multiprocessor's four schedulers.
    role = role + 1 < warps ? role + 1 : 0;
  }
}

/// A thread puts a finished column's diagonal entry in its place.
template <Scalar T, bool Packed>
__device__ __forceinline__ void set_root(Panel<T, Packed> panel, int col) {
  panel(col, col) = take_root(panel.pivot(col)).root;
}

/// `factor_strips` for a panel that is all there, with its diagonal.
template <Units With = Units::tensor_cores, Scalar T, bool Packed>
__device__ __forceinline__ void factor_panel(Panel<T, Packed> panel, int height, int width) {
  factor_strips<With>(panel, height, width, NoTraffic{});
#pragma unroll 1
  for (int col = thread_index(); col < width; col += thread_count()) set_root(panel, col);
  __syncthreads();
}

/// For each lane of a warp: how many of a factored panel's first `width` pivots come before a failure.
template <Scalar T, bool Packed>
__device__ __forceinline__ int count_good_pivots(Panel<T, Packed> panel, int width) {
  int good = 0;
#pragma unroll 1
  for (int first = 0; first < width; first += warp_size) {
    const int col = first + lane_index();
    good += __popc(__ballot_sync(all_lanes, col < width && panel.inverse_root(col) > 0));
  }
  return good;
}

/// The block records in `info` the first failure among the `width` pivots of a factored panel that starts at column
/// `first_col` of its matrix. A matrix's panels must come in order.
template <Scalar T, bool Packed>
__device__ __forceinline__ void report_pivots(Panel<T, Packed> panel, int first_col, int width, int& info) {
  if (warp_index() != 0) return;
  const int good = count_good_pivots(panel, width);
  if (lane_index() != 0) return;
  if (first_col == 0) info = 0;
  if (good < width && info == 0) info = first_col + good + 1;
}

}  // namespace batchol::detail
