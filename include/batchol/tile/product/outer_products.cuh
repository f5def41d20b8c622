// A block's sum of the outer products of vectors, into a triangle in shared memory.
#pragma once

#include <batchol/base/integer.hpp>
#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/product/product.cuh>

namespace batchol::detail {

/// A `height` x `depth` matrix V in shared memory; both are multiples of 8.
template <class Strips>
struct StripMatrix {
  Strips strips;
  int height, depth;
  /// Whether its first column may outweigh the others; see `Product::add`.
  bool leads;
};

/// A warp takes the tile at (`row`, `col`).
template <int Sign, int Steps, int Rows, Scalar T, StripsOf<T> Strips>
__device__ __forceinline__ void add_outer_tile(Panel<T, true> target, int width, int gap, const StripMatrix<Strips>& v,
                                               int row, int col) {
  // Were the compiler to see that the two strips may be the same, it would split the loop's body around a branch.
  const int second = arch::keep(col + strip_width < width ? strip_width : 0);
  Product<T, Rows, 2 * strip_width> sum(v.height - row);
#pragma unroll 1
  for (int k = v.depth - Steps * strip_width; k >= 0; k -= Steps * strip_width) {
    const auto from = [&](int first, int step) {
      return v.strips.strip(k + (Steps - 1 - step) * strip_width).from_row(first);
    };
    sum.template add<Steps>([&](int i, int step) { return from(row, step).from_row(i); },
                            [&](int j, int step) { return from(col, step).from_row(j > 0 ? second : 0); },
                            FactorOperands{}, v.leads && k == 0);
  }

  const auto blocks_at = [&](int j) {
    return [&, strip = target.strip(col + j)](int i) { return strip.from_row(row + i + (row + i < width ? 0 : gap)); };
  };
  sum.template add_to<Sign>(blocks_at(0), 0);
  if (second > 0) sum.template add_to<Sign>(blocks_at(strip_width), strip_width, col + strip_width - row);
}

/// The block adds `Sign` times the first `width` columns of V V^H to a packed panel. The rows below its triangle go
/// `gap` rows further down. V's depth is a multiple of `Steps` strips. Barriers are the caller's. The bits do not
/// depend on the number of warps.
template <int Sign, int Steps = 1, Scalar T, StripsOf<T> Strips>
__device__ __forceinline__ void add_outer_products(Panel<T, true> target, int width, const StripMatrix<Strips>& v,
                                                   int gap = 0) {
  const Team warps = block_warps();
  const int height = round_up(v.height, tile_height);
  int turn = warps.rank;
#pragma unroll 1
  for (int col = 0; col < width; col += tile_height) {
    const int tiles = divided(height - col, warp_size).quotient;
#pragma unroll 1
    for (; turn < tiles; turn += warps.size)
      add_outer_tile<Sign, Steps, warp_size>(target, width, gap, v, col + turn * warp_size, col);
    turn -= tiles;
  }
  // Every other column of tiles ends in half a one. Those come last, which evens out the warps' shares.
#pragma unroll 1
  for (int col = (~height & tile_height) + turn * warp_size; col < width; col += warps.size * warp_size)
    add_outer_tile<Sign, Steps, tile_height>(target, width, gap, v, height - tile_height, col);
}

}  // namespace batchol::detail
