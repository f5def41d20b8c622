// Moves tiles between a matrix in global memory and strips in shared memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <batchol/arch/async_copy.cuh>
#include <batchol/arch/hints.cuh>
#include <batchol/base/callable.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/tile/layout/strip.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// The elements of a matrix that are copied. The rest of a tile is left as it is, except that the rest of an `upper`
/// triangle is fetched as zeros, since products run over it.
enum class Part { lower, upper, whole };

/// A lane's first element in some rows of a matrix, and a bit for each of its elements in a strip of them that exists.
template <int Rows>
struct RowBand {
  std::uintptr_t first;
  unsigned present;
};

/// A warp's access to one matrix, in tiles of 8 columns.
///
/// This is the only place where a block's kernel sees the layout. Elements move one at a time, with lanes running
/// along memory, so that any `ld` and alignment take the same path.
template <Element E, Part Copied = Part::lower>
class TileCopy {
  using T = std::remove_const_t<E>;

 public:
  __device__ __forceinline__ TileCopy(Matrix<E> matrix, int n) : TileCopy(strided(matrix), n, n) {}

  __device__ __forceinline__ TileCopy(Strided<E> matrix, int rows, int cols)
      : rows_(rows), cols_(cols), unit_(Copied != Part::whole && matrix.unit ? 1 : 0) {
    constexpr std::int64_t bytes = sizeof(T);
    const int lane = lane_index();
    row_ = matrix.down ? lane % tile_height : lane / strip_width;
    col_ = matrix.down ? lane / tile_height : lane % strip_width;
    row_step_ = matrix.down ? 0 : warp_size / strip_width;
    col_step_ = matrix.down ? warp_size / tile_height : 0;
    first_ =
        reinterpret_cast<Byte*>(arch::in_global(matrix.data) + row_ * matrix.row_stride + col_ * matrix.col_stride);
    step_ = arch::keep(bytes * (row_step_ * matrix.row_stride + col_step_ * matrix.col_stride));
    row_stride_ = arch::keep(bytes * matrix.row_stride);
    col_stride_ = arch::keep(bytes * matrix.col_stride);
#pragma unroll
    for (int e = 0; e < steps; ++e) {
      in_strip_[e] = arch::keep(Strip<T>::offset(row_ + e * row_step_, col_ + e * col_step_));
    }
  }

  __device__ __forceinline__ int rows() const { return rows_; }

  /// Starts to copy `Rows` rows from (`row`, `col`) on to the top of `strip`; see `arch::wait_for_copies`.
  template <int Rows>
  __device__ __forceinline__ void fetch(int row, int col, Strip<T> strip) const {
    for_each_element<Rows>(row, col, strip, [](T* shared, const T* global, bool inside) {
      if (inside) arch::copy_async(shared, global);
      if (!inside && Copied == Part::upper) *shared = T(0);
    });
    if (unit_ != 0) [[unlikely]] {
      __syncwarp();
      const int i = col + lane_index() - row;
      if (lane_index() < strip_width && i >= 0 && i < Rows) strip(i, lane_index()) = T(1);
    }
  }

  /// The `Rows` rows from `row` on, to be fetched from many columns.
  template <int Rows>
  __device__ __forceinline__ RowBand<Rows> band(int row) const {
    unsigned present = 0;
#pragma unroll
    for (int e = 0; e < Rows / tile_height * steps; ++e) {
      if (e / steps * tile_height + row_ + e % steps * row_step_ < rows_ - row) present |= 1U << e;
    }
    return {arch::keep(reinterpret_cast<std::uintptr_t>(first_ + static_cast<unsigned>(row) * row_stride_)),
            arch::keep(present)};
  }

  /// `fetch` for a strip that lies within the columns, and to the left of the diagonal.
  ///
  /// Hiding the values keeps the compiler from working out each element's offset and test ahead of a loop, for which a
  /// product leaves no registers.
  template <int Rows>
  __device__ __forceinline__ void fetch(RowBand<Rows> rows, int col, Strip<T> strip) const {
    const unsigned present = arch::keep(rows.present);
    strip = strip.opaque();
    std::uintptr_t tile = rows.first + static_cast<unsigned>(col) * col_stride_;
#pragma unroll
    for (int top = 0; top < Rows; top += tile_height, tile += tile_height * row_stride_) {
      std::uintptr_t global = arch::keep(tile);
#pragma unroll
      for (int e = 0; e < steps; ++e) {
        if (e > 0) global = arch::keep(global + step_);
        if ((present >> (top / tile_height * steps + e) & 1) == 0) continue;
        arch::copy_async(&strip.from_row(top).at_offset(in_strip_[e]),
                         reinterpret_cast<const T*>(global));  // NOLINT(performance-no-int-to-ptr)
      }
    }
  }

  /// Copies the top `Rows` rows of `strip` to the matrix, from (`row`, `col`) on.
  template <int Rows>
  __device__ __forceinline__ void store(int row, int col, Strip<T> strip) const {
    for_each_element<Rows>(row, col, strip, [](const T* shared, E* global, bool inside) {
      if (inside) *global = *shared;
    });
  }

 private:
  using Byte = std::conditional_t<std::is_const_v<E>, const std::byte, std::byte>;

  /// A lane's elements in 16 rows.
  static constexpr int steps = tile_height * strip_width / warp_size;

  /// Whether the element `i` rows below and `j` columns after (`row`, `col`) is copied.
  __device__ __forceinline__ bool has(int row, int col, int i, int j) const {
    if (Copied == Part::lower) return i < rows_ - row && j - i <= row - col - unit_;
    if (Copied == Part::upper) return j < cols_ - col && j - i >= row - col + unit_;
    return i < rows_ - row && j < cols_ - col;
  }

  template <int Rows>
  __device__ __forceinline__ bool has_tile(int row, int col) const {
    if (Copied == Part::lower) return row >= col + strip_width && row + Rows <= rows_;
    if (Copied == Part::upper) return row + Rows <= col && col + strip_width <= cols_;
    return row + Rows <= rows_ && col + strip_width <= cols_;
  }

  template <int Rows, Callable<T*, E*, bool> Visit>
    requires(Rows % tile_height == 0)
  __device__ __forceinline__ void for_each_element(int row, int col, Strip<T> strip, Visit visit) const {
    const auto walk = [&](auto is_inside) {
      Byte* tile = first_ + static_cast<unsigned>(row) * row_stride_ + static_cast<unsigned>(col) * col_stride_;
#pragma unroll
      for (int top = 0; top < Rows; top += tile_height, tile += tile_height * row_stride_) {
        Byte* global = tile;
#pragma unroll
        for (int e = 0; e < steps; ++e, global += step_) {
          visit(&strip.from_row(top).at_offset(in_strip_[e]), reinterpret_cast<E*>(global),
                is_inside(top + row_ + e * row_step_, col_ + e * col_step_));
        }
      }
    };
    if (has_tile<Rows>(row, col)) {
      walk([](int /*i*/, int /*j*/) { return true; });
    } else {
      walk([&](int i, int j) { return has(row, col, i, j); });
    }
  }

  // Distances are in bytes, so that a step is a plain addition.
  Byte* first_;
  std::int64_t step_, row_stride_, col_stride_;
  unsigned in_strip_[steps];
  int rows_, cols_, unit_, row_, col_, row_step_, col_step_;
};

}  // namespace batchol::detail
