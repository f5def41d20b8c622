// Right-hand sides as the rows of a slab, as if they lay under the factor: what `Tiled` and `Dataflow` are made of.
#pragma once

#include <cstdint>

#include <batchol/ops/trsm/problem.hpp>
#include <batchol/tile/copy/tile_copy.cuh>
#include <batchol/tile/solve/panel_solve.cuh>
#include <batchol/tile/solve/slab.cuh>

namespace batchol::detail {

/// The right-hand sides of one warp of a slab: the `rhs` columns from `first` on, of which there may be none.
template <SlabShape Shape>
struct RhsGroup {
  __device__ __forceinline__ RhsGroup(const Shape& slab, std::int64_t chunk, std::int64_t cols)
      : first(chunk * Shape::height + slab.own_row()),
        rhs(first + warp_size <= cols ? warp_size : static_cast<int>(cols - first)) {}

  std::int64_t first;
  int rhs;
};

/// One pass for the right-hand sides of a block. The whole block calls each method.
template <SlabShape Shape, Scalar T>
class SolveSlabs {
 public:
  __device__ __forceinline__ SolveSlabs(const Shape& slab, const Pass<T>& pass, int n, RhsGroup<Shape> own)
      : slab_(slab), l_(pass.l, n, n), x_(pass.b.from_col(own.first).transposed(), own.rhs, n) {}

  /// Solves for the block of unknowns at `col`. Each warp calls `await(k)` before it reads unknown k. It does not end
  /// in a barrier.
  template <ColumnWait Await = NoWait>
  __device__ __forceinline__ void solve(int col, TriangularBlock& top, Await await = {}) const {
    const int n = l_.rows();
    const bool has_rows = x_.rows() > 0;
    const auto own = x_.template band<warp_size>(0);
    const auto fetch_top = slab_.top_fetcher(l_, col);
    const auto fetch_terms = [&](int position, int slot) {
      fetch_top(position, slot);
      if (has_rows) x_.fetch(own, position, slab_.own_strip(slot));
    };
    const auto fetch_panel = [&](int slot) {
      if (col + slot >= n) return;
      slab_.fetch_top(l_, col, col + slot, slot);
      if (has_rows) x_.template fetch<warp_size>(0, col + slot, slab_.own_strip(slot));
    };
    const auto sum = slab_.multiply(col, {0, has_rows ? col : 0}, await, fetch_terms, fetch_panel, top);
    if (col > 0 && has_rows) slab_.subtract(sum);
    slab_.solve(has_rows, n - col, top);
    if (has_rows) slab_.store(x_, 0, col, n - col);
  }

  /// A slab solves X L^H = C, whose transpose has conj(L).
  __device__ __forceinline__ static ConjugateIf conjugation(const Pass<T>& pass) {
    return {!pass.maybe_conj.conjugates};
  }

 private:
  const Shape& slab_;
  TileCopy<const T> l_;
  TileCopy<T, Part::whole> x_;
};

}  // namespace batchol::detail
