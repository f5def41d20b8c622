// How matrices lie in shared memory: as strips of eight columns, the same for both triangles and every scalar.
#pragma once

#include <cstddef>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/core/scalar.hpp>

namespace batchol::detail {

/// The columns of a strip: the depth, and the width, of one product on the matrix units.
inline constexpr int strip_width = 8;

/// The rows that a warp multiplies or copies at once.
inline constexpr int tile_height = 16;

/// Eight columns of a matrix, row after row. The 16-byte pieces of a row are permuted by the row's number, so that
/// there is no bank conflict whether lanes take a row each or the fragments of a product.
template <Scalar T>
class Strip {
 public:
  /// The elements in 16 bytes.
  static constexpr int piece = 16 / sizeof(T);

  static constexpr unsigned row_bytes = strip_width * sizeof(T);

  /// `address` is that of row 0, in shared memory.
  __device__ __forceinline__ explicit Strip(unsigned address) : address_(address) {}

  /// The bytes from the strip's start to an element.
  __device__ __forceinline__ static constexpr unsigned offset(int row, int col) {
    const int swizzle = sizeof(T) == 8 ? (row & 2) * 2 + (row & 4) / 2 : row & (strip_width - piece);
    return row * row_bytes + (col ^ swizzle) * unsigned{sizeof(T)};
  }

  __device__ __forceinline__ T& at_offset(unsigned bytes) const { return arch::shared_at<T>(address_ + bytes); }
  __device__ __forceinline__ T& operator()(int row, int col) const { return at_offset(offset(row, col)); }

  /// The strip from `row` on, a multiple of 8: the permutation repeats at that period.
  __device__ __forceinline__ Strip from_row(int row) const { return Strip(address_ + row * row_bytes); }

  /// Reads `N` elements of a row from `col` on, a multiple of `N`, in loads as wide as they can be.
  template <int N>
  __device__ __forceinline__ void read(int row, int col, T (&x)[N]) const {
#pragma unroll
    for (int e = 0; e < N; e += Pack<N>::size) {
      const Pack<N> pack = reinterpret_cast<const Pack<N>&>((*this)(row, col + e));
#pragma unroll
      for (int i = 0; i < Pack<N>::size; ++i) x[e + i] = pack.elements[i];
    }
  }

  template <int N>
  __device__ __forceinline__ void write(int row, int col, const T (&x)[N]) const {
#pragma unroll
    for (int e = 0; e < N; e += Pack<N>::size) {
      Pack<N> pack;
#pragma unroll
      for (int i = 0; i < Pack<N>::size; ++i) pack.elements[i] = x[e + i];
      reinterpret_cast<Pack<N>&>((*this)(row, col + e)) = pack;
    }
  }

 private:
  template <int N>
  struct alignas(sizeof(T) * (N < piece ? N : piece)) Pack {
    static constexpr int size = N < piece ? N : piece;
    T elements[size];
  };

  unsigned address_;
};

template <RealScalar R>
struct alignas(16) StripPivots {
  R value[strip_width];
  R inverse_root[strip_width];
};

/// Strips side by side, each of `height` rows, a multiple of 8. A `Packed` panel leaves out the rows above each
/// strip's diagonal block. Behind the strips lie their pivots.
template <Scalar T, bool Packed = false>
class Panel {
 public:
  __host__ __device__ static constexpr std::size_t bytes(std::size_t height, std::size_t width) {
    return elements(height, width) * sizeof(T) + width / strip_width * sizeof(StripPivots<Real<T>>);
  }

  __device__ __forceinline__ Panel(T* memory, int height, int width)
      : Panel(arch::shared_address(memory), height, width) {}

  /// The strip that starts at column `col`, a multiple of 8.
  __device__ __forceinline__ Strip<T> strip(int col) const {
    // Strip s follows s shorter and shorter ones, and its row 0 lies 8s rows before its first.
    return first_.from_row((col >> 3) * (Packed ? height_ - (col >> 1) - 4 : height_));
  }
  __device__ __forceinline__ T& operator()(int row, int col) const {
    return strip(col & -strip_width)(row, col & (strip_width - 1));
  }
  /// `strip(col - 8)`, given `strip(col)`: a subtraction in place of a product.
  __device__ __forceinline__ Strip<T> before(Strip<T> strip, int col) const {
    return strip.from_row(Packed ? col - height_ : -height_);
  }

  /// Those of the strip that holds column `col`.
  __device__ __forceinline__ StripPivots<Real<T>>& pivots(unsigned col) const {
    return arch::shared_at<StripPivots<Real<T>>>(pivots_ + col / strip_width * unsigned{sizeof(StripPivots<Real<T>>)});
  }
  __device__ __forceinline__ Real<T>& pivot(unsigned col) const { return pivots(col).value[col % strip_width]; }
  __device__ __forceinline__ Real<T>& inverse_root(unsigned col) const {
    return pivots(col).inverse_root[col % strip_width];
  }

  /// The panel from `row` on, a multiple of 8.
  __device__ __forceinline__ Panel from_row(int row) const
    requires(!Packed)
  {
    Panel rest = *this;
    rest.first_ = first_.from_row(row);
    return rest;
  }

 private:
  template <class Size>
  __host__ __device__ static constexpr Size elements(Size height, Size width) {
    return width * (Packed ? height - (width - strip_width) / 2 : height);
  }

  __device__ __forceinline__ Panel(unsigned address, int height, int width)
      : first_(address), pivots_(address + elements(height, width) * unsigned{sizeof(T)}), height_(height) {}

  Strip<T> first_;
  unsigned pivots_;
  int height_;
};

}  // namespace batchol::detail
