// A block's sum of the outer products of vectors, into a triangle in shared memory.
#pragma once

#include <batchol/core/integer.hpp>
#include <batchol/tile/panel.cuh>
#include <batchol/tile/product.cuh>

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
template <int Sign, int Rows, Scalar T, StripsOf<T> Strips>
__device__ __forceinline__ void add_outer_tile(Panel<T, true> target, int width, int gap, const StripMatrix<Strips>& v,
                                               int row, int col) {
  const int second = col + strip_width < width ? strip_width : 0;
  Product<T, Rows, 2 * strip_width> sum(v.height - row);
  const auto add = [&](int k, bool leads) {
    const Strip<T> strip = v.strips.strip(k);
    const Strip<T> top = strip.from_row(col).opaque();
    sum.add(
        rows_of(strip.from_row(row).opaque()), [&](int j, int /*step*/) { return top.from_row(j > 0 ? second : 0); },
        FactorOperands{}, leads);
  };
#pragma unroll 1
  for (int k = v.depth - strip_width; k >= 0; k -= strip_width) add(k, v.leads && k == 0);

  const auto blocks_at = [&](int j) {
    return [&, strip = target.strip(col + j)](int i) { return strip.from_row(row + i + (row + i < width ? 0 : gap)); };
  };
  sum.template add_to<Sign>(blocks_at(0), 0);
  if (second > 0) sum.template add_to<Sign>(blocks_at(strip_width), strip_width, col + strip_width - row);
}

/// The block adds `Sign` times the first `width` columns of V V^H to a packed panel. The rows below its triangle go
/// `gap` rows further down. Barriers are the caller's. The bits do not depend on the number of warps.
template <int Sign, Scalar T, StripsOf<T> Strips>
__device__ __forceinline__ void add_outer_products(Panel<T, true> target, int width, const StripMatrix<Strips>& v,
                                                   int gap = 0) {
  const Team warps = block_warps();
  int turn = warps.rank;
#pragma unroll 1
  for (int col = 0; col < width; col += 2 * strip_width) {
    const int tiles = ceil_div(v.height - col, warp_size);
#pragma unroll 1
    for (; turn < tiles; turn += warps.size) {
      const int row = col + turn * warp_size;
      if (v.height - row > tile_height) {
        add_outer_tile<Sign, warp_size>(target, width, gap, v, row, col);
      } else {
        add_outer_tile<Sign, tile_height>(target, width, gap, v, row, col);
      }
    }
    turn -= tiles;
  }
}

}  // namespace batchol::detail
