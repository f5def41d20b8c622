// A slab of a factorization: what `Tiled`, `Blocked` and `Dataflow` are made of.
#pragma once

#include <batchol/base/integer.hpp>
#include <batchol/tile/copy/block_copy.cuh>
#include <batchol/tile/copy/tile_copy.cuh>
#include <batchol/tile/factor/panel_factor.cuh>
#include <batchol/tile/solve/panel_solve.cuh>
#include <batchol/tile/solve/slab.cuh>

namespace batchol::detail {

/// A slab takes the share of at most this many finished columns at once. The error of a sum of like terms grows with
/// this number, and also with the number of such sums.
template <SlabShape Shape>
__host__ __device__ constexpr int longest_sum(int n) {
  constexpr int additions = 32;
  constexpr int usual = additions * Shape::step;
  return n <= additions * usual ? usual : 2 * usual;
}

inline constexpr int leading_columns = 2 * strip_width;

/// The column at `position` in a sum over `depth` columns.
///
/// A column's entries make up for the rounding errors in the sum of those before it, so in their own order even like
/// terms add with no bias. But in a typical covariance matrix the first few are far the largest, and would swallow the
/// low bits of all the others. So those come at the end, last first.
__device__ __forceinline__ int summed_column(int position, int depth) {
  return position + leading_columns < depth ? position + leading_columns : depth - strip_width - position;
}

/// The slab of a factor whose first element is (`row`, `col`). One that starts on the diagonal is the diagonal block
/// and the rows that follow it; any other starts below that block. The whole block calls each method.
template <SlabShape Shape>
class FactorSlab {
  using T = typename Shape::Value;
  static constexpr int width = Shape::width;

 public:
  __device__ __forceinline__ FactorSlab(const TileCopy<T>& l, int row, int col, T* shared)
      : l_(l), slab_(shared, row == col, col == 0), row_(row), col_(col), own_row_(row + slab_.own_row()) {}

  /// Loads the slab, less the share of the factor's columns [`begin`, `end`), which are multiples of the width. It is
  /// loaded from `l` itself if `in_place`, and else from `a()`. Each warp calls `await(col)` before it reads a column.
  template <Callable<> Source, ColumnWait Await = NoWait>
  __device__ __forceinline__ void load_updated(int begin, int end, bool in_place, Source a, Await await = {}) const {
    const int depth = end - begin;
    const auto own = l_.template band<warp_size>(own_row_);
    const auto fetch_top = slab_.top_fetcher(l_, col_);
    const auto fetch_terms = [&](int position, int slot) {
      const int col = begin + summed_column(position, depth);
      if (has_rows()) l_.fetch(own, col, slab_.own_strip(slot));
      if (row_ > col_) fetch_top(col, slot);
    };
    const auto await_position = [&](int position) {
      const int finished = await(begin + summed_column(position, depth));
      return finished < end ? finished - begin - leading_columns : depth;
    };
    const auto fetch_panel = [&](int slot) {
      if (in_place && has_rows()) l_.template fetch<warp_size>(own_row_, col_ + slot, slab_.own_strip(slot));
      if (!in_place && has_rows()) [[unlikely]] {
        // Made anew for each strip, since the product leaves no registers to keep it in.
        TileCopy<const T>(a(), l_.rows()).template fetch<warp_size>(own_row_, col_ + slot, slab_.own_strip(slot));
      }
      if (row_ > col_ && std::same_as<Await, NoWait> && end == col_) slab_.fetch_top(l_, col_, col_ + slot, slot);
    };
    const auto sum = slab_.multiply(depth, {0, has_rows() ? depth : 0}, await_position, fetch_terms, fetch_panel,
                                    FactorOperands{}, begin == 0);
    if (depth > 0 && has_rows()) slab_.subtract(sum);
    __syncthreads();
  }

  /// Fetches the diagonal block, which `load_updated` leaves out if it has to wait for other blocks.
  __device__ __forceinline__ void load_top() const {
#pragma unroll 1
    for (int slot = 0; slot < width; slot += strip_width) slab_.fetch_top(l_, col_, col_ + slot, slot);
    await_block_copies();
  }

  /// Factors a slab that starts on the diagonal, and records its first failure.
  __device__ __forceinline__ void factor(int& info) const {
    const int left = l_.rows() - col_;
    const int size = round_up(left, strip_width);
    factor_panel<Shape::units>(slab_.panel(), min(Shape::height, size), min(width, size));
    report_pivots(slab_.panel(), col_, min(width, left), info);
  }

  /// Stands in for `factor` in a block that solves against a diagonal block which another block has factored.
  __device__ __forceinline__ void invert_diagonal() const {
    const int col = thread_index();
    if (col < width) slab_.panel().inverse_root(col) = reciprocal(real_part(slab_.panel()(col, col)));
    __syncthreads();
  }

  /// Solves a slab below the diagonal against its column's factored diagonal block.
  __device__ __forceinline__ void solve() const {
    CholeskyBlock top;
    if (has_rows()) solve_rows<Shape::units>(slab_.panel(), slab_.own_top(), width, top);
  }

  __device__ __forceinline__ void store() const {
    if (has_rows()) slab_.store(l_, own_row_, col_);
  }

  /// This warp's first row.
  __device__ __forceinline__ int own_row() const { return own_row_; }
  __device__ __forceinline__ bool has_rows() const { return own_row_ < l_.rows(); }

 private:
  const TileCopy<T>& l_;
  Shape slab_;
  int row_, col_, own_row_;
};

}  // namespace batchol::detail
