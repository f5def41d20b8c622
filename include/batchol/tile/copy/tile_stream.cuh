// A warp's share of a lower triangle, brought to it in square tiles ahead of their use.
#pragma once

#include <batchol/arch/async_copy.cuh>
#include <batchol/arch/shared_memory.cuh>
#include <batchol/core/scalar.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/tile/copy/tile_copy.cuh>
#include <batchol/tile/layout/strip.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// 32 x 32 elements, as four strips.
template <Scalar T>
struct SquareTile {
  Strip<T> first;

  /// The strip that starts at column `col`, a multiple of 8.
  __device__ __forceinline__ Strip<T> strip(int col) const { return first.from_row(col * (warp_size / strip_width)); }
};

/// The tiles of every `warps.size`-th block of 32 rows, column by column. The whole warp calls each method.
template <Scalar T, int Tiles = 2>
class TileStream {
 public:
  /// The shared memory that a warp needs: one tile to work on, and the others on their way.
  static constexpr int elements = Tiles * warp_size * warp_size;

  __device__ __forceinline__ TileStream(Strided<const T> matrix, int n, Team warps, T* shared)
      : matrix_(matrix, n, n),
        ring_(arch::shared_address(shared)),
        step_(warps.size * warp_size),
        front_{warps.rank * warp_size, 0, warps.rank * warp_size},
        back_(front_) {
#pragma unroll 1
    for (int turn = 0; turn < Tiles; ++turn) fetch_into(turn);
  }

  __device__ __forceinline__ int row() const { return front_.row; }
  __device__ __forceinline__ bool is_in_column(int col) const { return front_.col == col && row() < matrix_.rows(); }
  __device__ __forceinline__ bool is_at(int row, int col) const { return front_.row == row && front_.col == col; }

  /// Waits for the next tile.
  __device__ __forceinline__ SquareTile<T> front() const {
    arch::wait_for_copies<Tiles - 1>();
    __syncwarp();
    return buffer(turn_);
  }

  __device__ __forceinline__ void pop() {
    __syncwarp();
    fetch_into(turn_);
    turn_ = turn_ + 1 < Tiles ? turn_ + 1 : 0;
    advance(front_);
  }

 private:
  struct Cursor {
    int row, col;
    /// The warp's first row in this column.
    int top;
  };

  __device__ __forceinline__ SquareTile<T> buffer(int turn) const {
    return {ring_.from_row(turn * elements / Tiles / strip_width)};
  }

  __device__ __forceinline__ void advance(Cursor& cursor) const {
    cursor.row += step_;
    if (cursor.row < matrix_.rows()) return;
    cursor.col += warp_size;
    if (cursor.top < cursor.col) cursor.top += step_;
    cursor.row = cursor.top;
  }

  __device__ __forceinline__ void fetch_into(int turn) {
    if (back_.row < matrix_.rows()) {
#pragma unroll 1
      for (int col = 0; col < warp_size; col += strip_width) {
        matrix_.template fetch<warp_size>(back_.row, back_.col + col, buffer(turn).strip(col));
      }
      advance(back_);
    }
    arch::commit_copies();
  }

  TileCopy<const T> matrix_;
  Strip<T> ring_;
  int step_;
  Cursor front_, back_;
  int turn_ = 0;
};

}  // namespace batchol::detail
