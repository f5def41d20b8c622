// A tile that stays in the registers of its warp while it is updated and solved.
#pragma once

#include <batchol/tile/layout/strip.cuh>
#include <batchol/tile/product/product.cuh>

namespace batchol::detail {

/// The columns of a tile, and as a rule its rows.
inline constexpr int tile_order = 32;

template <Scalar T, int Rows = tile_order>
using RegisterTile = Product<T, Rows, tile_order>;

/// The rows of a tile that is only solved or multiplied. Half a tile leaves the wider scalars twice the warps.
template <Scalar T>
inline constexpr int solved_rows = sizeof(T) == 4 ? tile_order : tile_height;

/// The strips that one product takes. Like terms that are subtracted one by one are all rounded the same way, so they
/// go in sums of two strips. A complex product has as many terms in one.
template <Scalar T>
inline constexpr int strips_at_once = RealScalar<T> ? 2 : 1;

/// Drops a tile's first strip, which is `finished`, and subtracts its share from the `width` columns that follow. The
/// next strip is then the first, so a loop over strips need not be unrolled.
template <int Dropped = 1, Scalar T, int Rows, int Cols, ProductOperand<T> A, ProductOperand<T> B, OperandRule Rule>
__device__ __forceinline__ void move_on(Product<T, Rows, Cols>& tile, int width, const A& finished,
                                        const B& coefficients, const Rule& rule) {
  constexpr int rest = Cols - Dropped * strip_width;
  if constexpr (rest > 0) {
    if (width != rest) return move_on<Dropped + 1>(tile, width, finished, coefficients, rule);
    tile.template drop_strip<rest>();
    tile.template subtract<1, rest>(finished, coefficients, rule);
  }
}

}  // namespace batchol::detail
