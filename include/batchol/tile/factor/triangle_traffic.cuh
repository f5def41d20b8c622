// Moves a triangle's strips while the block factors it, so that memory is busy while the block waits for pivots.
#pragma once

#include <batchol/arch/async_copy.cuh>
#include <batchol/core/matrix.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/tile/copy/tile_copy.cuh>
#include <batchol/tile/copy/triangle_copy.cuh>
#include <batchol/tile/factor/panel_factor.cuh>
#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/layout/strip.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// A `PanelTraffic` that brings strips in a few steps before they are needed, and takes each away when it is finished.
/// The registers cannot keep two matrices at hand, so an `a` that is not `l` is loaded at once.
template <Scalar T>
class TriangleTraffic {
 public:
  /// The block starts to load `a`. After a barrier, its first strip is there.
  __device__ __forceinline__ TriangleTraffic(Matrix<const T> a, Matrix<T> l, int n, bool in_place,
                                             Panel<T, true> triangle)
      : triangle_(triangle), l_(l, n), fetch_end_(in_place ? n : 0) {
    if (!in_place) {
      load_triangle(a, n, triangle);
      return;
    }
    const Team warps = block_warps();
#pragma unroll 1
    for (int col = 0; col < lead; col += strip_width) {
      // `l_` would do as well, but with it complex `float` spills registers.
      fetch_strip(TileCopy<const T>(a, n), triangle, col, warps);
      if (col != strip_width) arch::commit_copies();  // the second step needs two strips
    }
    arch::wait_for_copies<pending>();
  }

  __device__ __forceinline__ void move(int col, Team helpers) const {
    if (col + lead < fetch_end_) fetch_strip(l_, triangle_, col + lead, helpers);
    if (col > 0) store(col - strip_width, helpers);
  }

  __device__ __forceinline__ void await() const {
    arch::commit_copies();
    arch::wait_for_copies<pending>();
  }

  /// The block stores the last strip of a factored triangle.
  __device__ __forceinline__ void finish() const { store((l_.rows() - 1) & -strip_width, block_warps()); }

 private:
  static constexpr int lead = 4 * strip_width;
  /// A step needs its own strip and the next, so copies have this many more steps to arrive.
  static constexpr int pending = lead / strip_width - 2;

  __device__ __forceinline__ void store(int col, Team warps) const {
    if (warps.rank == 0 && lane_index() < strip_width) set_root(triangle_, col + lane_index());
    __syncwarp();
    store_strip(l_, triangle_, col, warps);
  }

  Panel<T, true> triangle_;
  TileCopy<T> l_;
  int fetch_end_;
};

}  // namespace batchol::detail
