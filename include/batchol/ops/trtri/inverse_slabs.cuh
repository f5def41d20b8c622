// The slabs of an inverse, in place: what `Tiled` and `Dataflow` are made of.
//
// A slab is the rows from `first` on, and the columns from `col` on, of an upper triangle. The whole block calls each
// method, which calls `before_store()` once it has read all that it needs, and does not end in a barrier.
#pragma once

#include <batchol/base/callable.hpp>
#include <batchol/tile/copy/tile_copy.cuh>
#include <batchol/tile/solve/panel_solve.cuh>
#include <batchol/tile/solve/slab.cuh>

namespace batchol::detail {

/// Replaces the lower triangle L by its inverse W. With M the mirror image of L, whose inverse has the rows of W as its
/// columns, it solves M Y = I as `SolveSlabs` would.
///
/// A slab's rows are columns of Y. It needs only the columns of M from its own on, and of those each block of rows only
/// until it has the same rows of Y to put there.
template <SlabShape Shape, Scalar T>
class InverseSlabs {
 public:
  __device__ __forceinline__ InverseSlabs(const Shape& slab, Strided<T> l, int n)
      : slab_(slab), m_(l.antitransposed(n), n, n), y_(l.antitransposed(n).transposed(), n, n) {}

  /// Each warp calls `await(k)` before it reads its column k.
  template <ColumnWait Await, Callable<> BeforeStore>
  __device__ __forceinline__ void solve(int first, int col, TriangularBlock& top, Await await,
                                        BeforeStore before_store) const {
    const int n = m_.rows();
    const int row = first + slab_.own_row();
    const int depth = col - first;
    const bool has_rows = row < min(col + Shape::width, n);
    const auto fetch_top = slab_.top_fetcher(m_, col);
    const auto fetch_terms = [&](int position, int slot) {
      fetch_top(first + position, slot);
      if (position >= slab_.own_row()) y_.template fetch<warp_size>(row, first + position, slab_.own_strip(slot));
    };
    const auto fetch_panel = [&](int slot) {
      slab_.fetch_top(m_, col, col + slot, slot);
      if (!has_rows) return;
      T identity[strip_width];
#pragma unroll
      for (int j = 0; j < strip_width; ++j) identity[j] = T(row + lane_index() == col + slot + j ? 1 : 0);
      slab_.own_strip(slot).write(lane_index(), 0, identity);
    };
    const auto sum = slab_.multiply(
        depth, {slab_.own_row(), depth}, [&](int position) { return await(first + position) - first; }, fetch_terms,
        fetch_panel, top);
    if (row < col) slab_.subtract(sum);
    slab_.solve(has_rows, n - col, top);
    before_store();
    if (has_rows) slab_.store(y_, row, col, n - col);
  }

 private:
  const Shape& slab_;
  TileCopy<T> m_;
  TileCopy<T, Part::upper> y_;
};

/// Replaces the lower triangle W by that of W^H W, whose transpose is X X^H for the upper triangle X = W^T. A slab of
/// that needs only columns of X from its own on.
template <SlabShape Shape, Scalar T>
class ProductSlabs {
 public:
  /// If `mirrored`, the other triangle is written too.
  __device__ __forceinline__ ProductSlabs(const Shape& slab, Strided<T> w, int n, bool mirrored)
      : slab_(slab), w_(w), x_(w.transposed(), n, n), mirrored_(mirrored) {}

  template <Callable<> BeforeStore>
  __device__ __forceinline__ void multiply(int first, int col, BeforeStore before_store) const {
    const int n = x_.rows();
    const int row = first + slab_.own_row();
    const int depth = round_up(n - col, Shape::step);
    const int terms = row < col + Shape::width ? min(depth, round_up(max(n - row, 0), Shape::step)) : 0;
    const auto fetch_terms = [&](int position, int slot) {
      const int k = col + depth - strip_width - position;
      slab_.fetch_top(x_, col, k, slot);
      if (position < terms) x_.template fetch<warp_size>(row, k, slab_.own_strip(slot));
    };
    const auto sum = slab_.multiply(depth, {0, terms}, NoWait(), fetch_terms, [](int /*slot*/) {});
    before_store();
    const auto store = [&](const TileCopy<T, Part::upper>& target, ConjugateIf maybe_conj) {
      slab_.assign(sum, [&](int i, int j, T z) { return row + i == col + j ? T(real_part(z)) : maybe_conj(z); });
      __syncwarp();
      slab_.store(target, row, col, n - col);
      __syncwarp();
    };
    if (terms > 0) store(x_, {false});
    if (terms > 0 && mirrored_) store({w_, n, n}, {true});
  }

 private:
  const Shape& slab_;
  Strided<T> w_;
  TileCopy<T, Part::upper> x_;
  bool mirrored_;
};

}  // namespace batchol::detail
