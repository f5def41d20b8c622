// Moves tiles between a matrix's lower triangle in global memory and strips in shared memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include <batchol/arch/async_copy.cuh>
#include <batchol/arch/hints.cuh>
#include <batchol/core/batch.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/device/strip.cuh>
#include <batchol/device/warp.cuh>

namespace batchol::detail {

/// A warp's access to one matrix of order `n`, in tiles of 8 columns. Elements above the diagonal or past the last row
/// are left out, on both sides of a copy.
///
/// This is the only place where a block's kernel sees the layout. Elements move one at a time, with lanes running
/// along memory, so that any `ld` and alignment take the same path.
template <Scalar T>
class TileCopy {
 public:
  __device__ __forceinline__ TileCopy(Matrix<T> matrix, int n) : n_(n) {
    const bool down = matrix.layout() == Layout::col_major;
    const int lane = lane_index();
    row_ = down ? lane % tile_height : lane / strip_width;
    col_ = down ? lane / tile_height : lane % strip_width;
    row_step_ = down ? 0 : warp_size / strip_width;
    col_step_ = down ? warp_size / tile_height : 0;
    first_ = reinterpret_cast<std::byte*>(arch::in_global(matrix.data()) + matrix.offset(row_, col_));
    step_ = arch::keep(sizeof(T) * matrix.offset(row_step_, col_step_));
    row_stride_ = arch::keep(sizeof(T) * matrix.offset(1, 0));
    col_stride_ = arch::keep(sizeof(T) * matrix.offset(0, 1));
#pragma unroll
    for (int e = 0; e < steps; ++e) {
      in_strip_[e] = arch::keep(Strip<T>::offset(row_ + e * row_step_, col_ + e * col_step_));
    }
  }

  __device__ __forceinline__ int order() const { return n_; }

  /// Starts to copy `Rows` rows from (`row`, `col`) on to the top of `strip`; see `arch::wait_for_copies`.
  template <int Rows>
  __device__ __forceinline__ void fetch(int row, int col, Strip<T> strip) const {
    for_each_element<Rows>(row, col, strip, [](T* shared, const T* global) { arch::copy_async(shared, global); });
  }

  /// Copies the top `Rows` rows of `strip` to the matrix, from (`row`, `col`) on.
  template <int Rows>
  __device__ __forceinline__ void store(int row, int col, Strip<T> strip) const {
    for_each_element<Rows>(row, col, strip, [](const T* shared, T* global) { *global = *shared; });
  }

 private:
  /// A lane's elements in 16 rows.
  static constexpr int steps = tile_height * strip_width / warp_size;

  template <int Rows, class Visit>
    requires(Rows % tile_height == 0)
  __device__ __forceinline__ void for_each_element(int row, int col, Strip<T> strip, Visit visit) const {
    const auto walk = [&](auto is_inside) {
      std::byte* tile = first_ + static_cast<unsigned>(row) * row_stride_ + static_cast<unsigned>(col) * col_stride_;
#pragma unroll
      for (int top = 0; top < Rows; top += tile_height, tile += tile_height * row_stride_) {
        std::byte* global = tile;
#pragma unroll
        for (int e = 0; e < steps; ++e, global += step_) {
          if (is_inside(top + row_ + e * row_step_, col_ + e * col_step_)) {
            visit(&strip.from_row(top).at_offset(in_strip_[e]), reinterpret_cast<T*>(global));
          }
        }
      }
    };
    if (row >= col + strip_width && row + Rows <= n_) {
      walk([](int /*i*/, int /*j*/) { return true; });
    } else {
      walk([&](int i, int j) { return i < n_ - row && j - i <= row - col; });
    }
  }

  // Distances are in bytes, so that a step is a plain addition.
  std::byte* first_;
  std::uint64_t step_, row_stride_, col_stride_;
  unsigned in_strip_[steps];
  int n_, row_, col_, row_step_, col_step_;
};

}  // namespace batchol::detail
