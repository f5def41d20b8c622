// The unit of work for matrices that do not fit on chip: a slab of rows of one block column.
#pragma once

#include <algorithm>
#include <cstddef>

#include <batchol/arch/async_copy.cuh>
#include <batchol/core/batch.hpp>
#include <batchol/core/integer.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/device/arithmetic.cuh>
#include <batchol/device/panel.cuh>
#include <batchol/device/panel_factor.cuh>
#include <batchol/device/product.cuh>
#include <batchol/device/strip.cuh>
#include <batchol/device/tile_copy.cuh>
#include <batchol/device/warp.cuh>

namespace batchol::detail {

/// `Width` columns of a matrix and 32 rows for each of a block's `Warps` warps, in shared memory under the diagonal
/// block of the same columns. A slab that starts on the diagonal is that block and the rows that follow it. The whole
/// block calls each method.
template <Scalar T, int Warps, int Width>
  requires((Width == 32 || Width == 64 || Width == 128) && Width <= Warps * warp_size)
class Slab {
 public:
  static constexpr int height = Warps * warp_size;
  static constexpr std::size_t shared_bytes = Panel<T>::bytes(Width + height, Width);
  /// For `__launch_bounds__`: a thread needs 96 registers besides those of the product, and may have 255.
  static constexpr int resident_blocks =
      std::max<int>(1, 65536 / height / std::min<int>(256, 96 + Width * sizeof(T) / 4));

  /// The slab whose first element is (`row`, `col`); `row` is `col`, or at least `col + Width`.
  __device__ __forceinline__ Slab(const TileCopy<T>& matrix, int row, int col, T* shared)
      : matrix_(matrix),
        panel_(shared, Width + height, Width),
        row_(row),
        col_(col),
        warp_(warp_index()),
        own_row_(row + warp_ * warp_size),
        own_top_(own_row_ - row + (row == col ? 0 : Width)) {}

  /// Loads the slab, less the share of the factor's columns [`begin`, `end`), which are multiples of `Width`.
  ///
  /// Those columns stream through the panel as through a ring, last first as in `update_strip`. The slab's own columns
  /// follow them in the stream, so that when the product is complete the ring holds the slab.
  __device__ __forceinline__ void load_updated(int begin, int end) const {
    constexpr int ahead = Width - strip_width;
    const int depth = end - begin;
    const auto fetch = [&](int position) {
      fetch_strip(position < depth ? end - strip_width - position : col_ + position - depth, position & (Width - 1));
      arch::commit_copies();
    };

    Product<T, warp_size, Width> product;
#pragma unroll 1
    for (int position = -ahead; position <= depth; position += strip_width) {
      const bool multiplies = position >= 0 && position < depth;
      if (multiplies) arch::wait_for_copies<ahead / strip_width - 1>();
      if (position >= 0) __syncthreads();  // this strip has arrived, and the one before it is free
      fetch(position + ahead);
      if (multiplies && has_rows()) {
        const Strip<T> strip = panel_.strip(position & (Width - 1));
        product.add(strip.from_row(own_top_), strip);
      }
    }
    arch::wait_for_copies<0>();
    __syncwarp();
    if (depth > 0 && has_rows()) {
#pragma unroll
      for (int col = 0; col < Width; col += strip_width) product.subtract_from(own_rows(col), col);
    }
    __syncthreads();
  }

  /// Factors a slab that starts on the diagonal, and records its first failure.
  __device__ __forceinline__ void factor(int& info) const {
    const int left = matrix_.order() - col_;
    factor_panel(panel_, min(height, round_up(left, strip_width)), min(Width, round_up(left, strip_width)));
    report_pivots(panel_, col_, min(Width, left), info);
  }

  /// Stands in for `factor` in a block that solves against a diagonal block which another block has factored.
  __device__ __forceinline__ void invert_diagonal() const {
    const int col = thread_index();
    if (col < Width) panel_.inverse_root(col) = reciprocal(real_part(panel_(col, col)));
    __syncthreads();
  }

  /// Solves a slab below the diagonal against its column's factored diagonal block.
  __device__ __forceinline__ void solve() const {
    if (has_rows()) solve_rows(panel_, own_top_, Width);
  }

  __device__ __forceinline__ void store() const {
    if (!has_rows()) return;
#pragma unroll 1
    for (int col = 0; col < Width; col += strip_width)
      matrix_.template store<warp_size>(own_row_, col_ + col, own_rows(col));
  }

 private:
  __device__ __forceinline__ bool has_rows() const { return own_row_ < matrix_.order(); }
  __device__ __forceinline__ Strip<T> own_rows(int col) const { return panel_.strip(col).from_row(own_top_); }

  /// Each warp fetches its own rows of the matrix's strip at `col`, and a share of the diagonal block's rows.
  __device__ __forceinline__ void fetch_strip(int col, int slot) const {
    if (has_rows()) matrix_.template fetch<warp_size>(own_row_, col, own_rows(slot));
    constexpr int share = Width / Warps > tile_height ? warp_size : tile_height;
    const int top = warp_ * share;
    if (row_ > col_ && top < Width) matrix_.template fetch<share>(col_ + top, col, panel_.strip(slot).from_row(top));
  }

  const TileCopy<T>& matrix_;
  Panel<T> panel_;
  int row_, col_, warp_;
  int own_row_;  // this warp's first row in the matrix
  int own_top_;  // and in the panel
};

}  // namespace batchol::detail
