// Moves the tiles of a lower triangle between global memory and their warps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <cuda/std/utility>

#include <batchol/arch/hints.cuh>
#include <batchol/core/matrix.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/tasks/stores.cuh>

namespace batchol::detail {

/// A lower triangle behind `padding` rows and columns. A whole warp calls each method, for the tile (`row`, `col`).
/// Its strides fit 32 bits, so that an address takes one instruction.
///
/// The first `Apart` columns, none or one, are the caller's to load, but for their diagonal.
template <Element E, int Apart>
class TiledMatrix {
  using T = std::remove_const_t<E>;
  using Tile = RegisterTile<T>;

 public:
  __device__ __forceinline__ TiledMatrix(Matrix<E> matrix, int padding)
      : origin_(arch::in_global(matrix.data() - matrix.offset(padding, padding))),
        row_stride_(arch::keep(static_cast<unsigned>(matrix.offset(1, 0)))),
        col_stride_(arch::keep(static_cast<unsigned>(matrix.offset(0, 1)))),
        padding_(padding) {}

  /// The padding counts.
  __device__ __forceinline__ E& operator()(int row, int col) const {
    return *moved(moved(origin_, row_stride_, row), col_stride_, col);
  }

  /// An operand of a product, below the diagonal. The padding and the columns that are apart read as zero.
  struct Block {
    __device__ __forceinline__ T operator()(int row, int col) const {
      const E* const element = moved(moved(moved(corner, col_stride, col), row_stride, row), row_stride, top);
      return col >= first ? *element : T(0);
    }

    template <int N>
    __device__ __forceinline__ void read(int row, int col, T (&x)[N]) const {
#pragma unroll
      for (int e = 0; e < N; ++e) x[e] = (*this)(row, col + e);
    }

    E* corner;
    unsigned row_stride, col_stride;
    int top, first;
  };

  /// From the element (`top`, `left`) on.
  __device__ __forceinline__ Block block(int top, int left) const {
    return {moved(origin_, col_stride_, left), row_stride_, col_stride_, top, padding_ + Apart - left};
  }

  /// Starts to load a tile. What lies outside the triangle becomes zero.
  __device__ __forceinline__ void load(int row, int col, Tile& tile) const {
    for_each_held(row * tile_order, col * tile_order, held_inside(row * tile_order, col * tile_order), tile,
                  [&](T& x, E* global, bool inside) { x = inside ? *global : T(0); });
  }

  /// Adds that tile to `tile`.
  __device__ __forceinline__ void add_to(int row, int col, Tile& tile) const {
    for_each_held(row * tile_order, col * tile_order, held_inside(row * tile_order, col * tile_order), tile,
                  [&](T& x, E* global, bool inside) { x += inside ? *global : T(0); });
  }

  /// Stores the tile whose first element is (`top`, `left`), as far as row `end`; and if `mirrored`, also its adjoint.
  template <int Rows>
  __device__ __forceinline__ void store_hermitian(int top, int left, int end, RegisterTile<T, Rows>& tile,
                                                  bool mirrored) const {
    const int blocks = min(max(end - top - Tile::lane_row() + 7, 0) / 8, Rows / 8);
    const int within = top % tile_order;
    const unsigned inside = held_inside(top - within, left) >> within / 8 & ((1U << blocks) - 1) * 0x11111111U;
    TiledMatrix target = *this;
#pragma unroll 1
    for (int triangles = mirrored ? 2 : 1; triangles > 0; --triangles) {
      target.for_each_held(top, left, inside, tile, [&](T& x, E* global, bool wanted) {
        if (wanted) *global = x;
        x = conjugate(x);
      });
      cuda::std::swap(target.row_stride_, target.col_stride_);
    }
  }

  /// Stores a finished tile of a factor, with the roots of its pivots and with `apart(i)`, row i of a column that is
  /// kept apart. With `zero_other`, it also clears the tile's mirror image.
  ///
  /// The lanes run along memory, and a line goes in one store: out of place, a sector that is written in two parts
  /// costs several times as much.
  template <bool Packed, Callable<int> Column>
  __device__ __forceinline__ void store(int row, int col, const SharedTile<T, Packed>& tile, Column apart,
                                        bool zero_other) const {
    const int lane = lane_index();
    const int first = padding_ - col * tile_order;
    const bool on_diagonal = row == col;
    const bool has_first = Apart > 0 && first >= 0;
    const unsigned own = ~0U << max(first, 0);
    const unsigned own_lane = lane >= first ? ~0U : 0;
    const unsigned other = zero_other ? own : 0;
    const unsigned from_lane = ~0U << lane;
    const T root = on_diagonal && lane >= first ? take_root(tile.panel.pivot(tile.col + lane)).root : 0;
    const auto complete = [&](int line, T(&x)[strip_width], bool down) {
      if (!on_diagonal) return;
#pragma unroll
      for (int e = 0; e < strip_width; ++e) {
        if (down ? line + e >= lane : line + e <= lane) x[e] = line + e == lane ? root : T(0);
      }
    };

    const bool down = row_stride_ <= col_stride_;
    if (down) {
      const unsigned lines = on_diagonal ? own_lane & (~(from_lane << 1) | other) : ~0U;
      store_lines(at(row, col, lane, 0), col_stride_, lines & (has_first ? own << 1 : own),
                  [&](int line, T(&x)[strip_width]) {
                    tile.block(lane & -8, line).read(lane % 8, 0, x);
                    complete(line, x, true);
                  });
      if (has_first && lines != 0) *at(row, col, lane, first) = on_diagonal && lane == first ? root : T(apart(lane));
    } else {
      const unsigned lines = on_diagonal ? from_lane | other : ~0U;
      store_lines(at(row, col, 0, lane), row_stride_, lines & own_lane, [&](int line, T(&x)[strip_width]) {
        Transposed<T>{tile.block(line, lane & -8)}.read(lane % strip_width, 0, x);
        if (has_first && lane == first) {
#pragma unroll
          for (int e = 0; e < strip_width; ++e) x[e] = apart(line + e);
        }
        complete(line, x, false);
      });
    }
    if (zero_other && !on_diagonal) {
      store_lines(at(col, row, down ? lane : 0, down ? 0 : lane), down ? col_stride_ : row_stride_,
                  down ? own_lane : own, [](int /*line*/, T(& /*zeros*/)[strip_width]) {});
    }
  }

  /// Starts to bring a tile into the L2 cache: of this matrix, or of a like one that lies `offset` elements on.
  __device__ __forceinline__ void prefetch(int row, int col, std::ptrdiff_t offset) const {
    constexpr int run = 64 / sizeof(T);
    const int lane = lane_index();
    const int first = padding_ - col * tile_order;
    const bool down = row_stride_ == 1;
    if (down && lane < first) return;
    const int top = row == col ? lane : 0;
    const int begin = down ? top : first;
    const int last = !down && row == col ? lane : tile_order;
    E* const line = at(row, col, down ? 0 : lane, down ? lane : 0) + offset;
#pragma unroll
    for (int along = 0; along < tile_order; along += run) {
      if (along + run > begin && along <= last) arch::prefetch(line + along + run - 1);
    }
  }

 private:
  /// Of a bit for each element that a lane holds, down the columns: the blocks below the diagonal, and the first column
  /// of those on it.
  static constexpr unsigned lower_blocks = 0x0088ccee;
  static constexpr unsigned diagonal_blocks = 0x08040201;

  /// In bytes, the product and the sum are one instruction.
  __device__ __forceinline__ static E* moved(E* pointer, unsigned stride, unsigned times) {
    using Byte = std::conditional_t<std::is_const_v<E>, const char, char>;
    const std::uint64_t bytes = std::uint64_t{stride} * (times * unsigned{sizeof(T)});
    return arch::in_global(reinterpret_cast<E*>(reinterpret_cast<Byte*>(pointer) + bytes));
  }

  /// The element (`i`, `j`) of a tile.
  __device__ __forceinline__ E* at(int row, int col, int i, int j) const {
    return &(*this)(row * tile_order + i, col * tile_order + j);
  }

  /// The lane stores its element of each line whose bit is `wanted`. `read(line, x)` gives eight of them.
  template <Callable<int, T (&)[strip_width]> Read>
  __device__ __forceinline__ static void store_lines(E* first, unsigned stride, unsigned wanted, Read read) {
#pragma unroll
    for (int line = 0; line < tile_order; line += strip_width) {
      T x[strip_width] = {};
      read(line, x);
      // The stride is widened in the products themselves only if they all stand before the first branch.
      const unsigned narrow = arch::keep(stride);
      E* global[strip_width];
#pragma unroll
      for (int e = 0; e < strip_width; ++e) global[e] = moved(first, narrow, line + e);
#pragma unroll
      for (int e = 0; e < strip_width; ++e) {
        if ((wanted >> (line + e) & 1) != 0) *global[e] = x[e];
      }
    }
  }

  /// The bits of the elements that are to be moved, in the tile that starts at (`top`, `left`).
  __device__ __forceinline__ unsigned held_inside(int top, int left) const {
    const int below = Tile::lane_row() - Tile::lane_col();
    const auto blocks_if = [](bool first, bool second) {
      return (first ? diagonal_blocks : 0) | (second ? diagonal_blocks << 4 : 0);
    };
    unsigned inside = top == left ? lower_blocks | blocks_if(below >= 0, below >= 1) : ~0U;
    if (const int first = padding_ - left; first + Apart > 0) {
      const int lane_col = Tile::lane_col();
      const auto columns_from = [&](unsigned from) {
        const int within = min(max(static_cast<int>(from % strip_width) - lane_col, 0), 2);
        return static_cast<unsigned>(~0ULL << (from / strip_width * 8 + within * 4));
      };
      const bool has_corner = Apart > 0 && top == left;
      inside &=
          columns_from(first + Apart) | (has_corner ? columns_from(first) & blocks_if(below == 0, below == 1) : 0);
    }
    return inside;
  }

  /// Calls `visit(element, global, inside)` for each element that the lane holds.
  template <int Rows, Callable<T&, E*, bool> Visit>
  __device__ __forceinline__ void for_each_held(int top, int left, unsigned inside, RegisterTile<T, Rows>& tile,
                                                Visit visit) const {
    E* const corner = &(*this)(top + Tile::lane_row(), left + Tile::lane_col());
    const auto column = [](int right) { return right / strip_width * 2 + right % 2; };
    const auto walk = [&](auto address) {
      tile.for_each_held([&](int down, int right, T& x) {
        visit(x, address(down, right), (inside >> (column(right) * 4 + down / 8) & 1) != 0);
      });
    };
    // Along memory, an offset is a constant in the instruction.
    E* lines[strip_width];
    if (row_stride_ == 1) {
#pragma unroll
      for (int k = 0; k < 8; ++k) lines[k] = moved(corner, col_stride_, k / 2 * strip_width + k % 2);
      walk([&](int down, int right) { return lines[column(right)] + down; });
      return;
    }
#pragma unroll
    for (int k = 0; k < 4; ++k) lines[k] = moved(corner, row_stride_, k * 8);
    if (col_stride_ == 1) {
      walk([&](int down, int right) { return lines[down / 8] + right; });
    } else {
      walk([&](int down, int right) { return moved(lines[down / 8], col_stride_, right); });
    }
  }

  E* origin_;
  unsigned row_stride_, col_stride_;
  int padding_;
};

}  // namespace batchol::detail
