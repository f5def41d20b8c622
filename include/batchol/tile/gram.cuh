// A block's running sum of the outer products of vectors, in a triangle in shared memory.
#pragma once

#include <batchol/core/integer.hpp>
#include <batchol/tile/panel.cuh>
#include <batchol/tile/product.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// The block adds V V^H to a packed panel of `height` x `width`, for the `height` x `depth` matrix V in `vectors`; all
/// are multiples of 8. If `is_first`, it sets the panel. Barriers are the caller's. The bits do not depend on the
/// number of warps.
template <Scalar T>
__device__ __forceinline__ void add_outer_products(Panel<T, true> gram, int height, int width, Panel<T> vectors,
                                                   int depth, bool is_first) {
  constexpr int tile_width = 2 * strip_width;
  const SolveOperands operands({false}, false);
  const Team warps = block_warps();
  int turn = warps.rank;
#pragma unroll 1
  for (int col = 0; col < width; col += tile_width) {
    const int tiles = ceil_div(height - col, warp_size);
#pragma unroll 1
    for (; turn < tiles; turn += warps.size) {
      const int row = col + turn * warp_size;
      const int second = col + strip_width < width ? strip_width : 0;
      Product<T, warp_size, tile_width> sum(height - row);
#pragma unroll 2
      for (int k = 0; k < depth; k += strip_width) {
        const Strip<T> top = vectors.strip(k).from_row(col).opaque();
        sum.add(
            rows_of(vectors.strip(k).from_row(row).opaque()),
            [&](int j, int /*step*/) { return top.from_row(j > 0 ? second : 0); }, operands);
      }
      sum.for_each([&](int i, int j, T element) {
        if (row + i >= height || j >= strip_width + second || row + i < col + (j & strip_width)) return;
        T& held = gram.strip(col + (j & strip_width)).from_row(row)(i, j & (strip_width - 1));
        held = is_first ? element : held + element;
      });
    }
    turn -= tiles;
  }
}

}  // namespace batchol::detail
