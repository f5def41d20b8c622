// How matrices lie in shared memory: as strips of eight columns, the same for both triangles and every scalar.
#pragma once

#include <batchol/arch/hints.cuh>
#include <batchol/arch/shared_memory.cuh>
#include <batchol/core/scalar.hpp>

namespace batchol::detail {

/// The columns of a strip: the depth, and the width, of one product on the tensor cores.
inline constexpr int strip_width = 8;

/// The rows that a warp multiplies or copies at once.
inline constexpr int tile_height = 16;

/// Eight columns of a matrix, row after row. The 16-byte pieces of a row are permuted by the row's number, so that
/// there is no bank conflict whether lanes take a row each or the fragments of a product.
template <Scalar T>
class Strip {
 public:
  static constexpr unsigned row_bytes = strip_width * sizeof(T);

  /// `address` is that of row 0, in shared memory.
  __device__ __forceinline__ explicit Strip(unsigned address) : address_(address) {}

  /// The bytes from the strip's start to an element.
  __device__ __forceinline__ static constexpr unsigned offset(int row, int col) {
    const int swizzle = sizeof(T) == 8 ? (row & 2) * 2 + (row & 4) / 2 : row & (strip_width - piece);
    return row * row_bytes + (col ^ swizzle) * unsigned{sizeof(T)};
  }

  template <Scalar Part = T>
  __device__ __forceinline__ Part& at_offset(unsigned bytes) const {
    return arch::shared_at<Part>(address_ + bytes);
  }
  __device__ __forceinline__ T& operator()(int row, int col) const { return at_offset(offset(row, col)); }

  /// The strip from `row` on, a multiple of 8: the permutation repeats at that period.
  __device__ __forceinline__ Strip from_row(int row) const { return Strip(address_ + row * row_bytes); }

  /// The same strip, at an address that the compiler cannot take apart. Within a loop, offsets from it then stay
  /// constants in the instructions, and do not become invariants that each need a register.
  __device__ __forceinline__ Strip opaque() const { return Strip(arch::keep(address_)); }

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
  static constexpr int piece = widest_load<T>;

  template <int N>
  struct alignas(sizeof(T) * (N < piece ? N : piece)) Pack {
    static constexpr int size = N < piece ? N : piece;
    T elements[size];
  };

  unsigned address_;
};

/// The transpose of a strip's first eight rows, to be read like a strip.
template <Scalar T>
struct Transposed {
  Strip<T> block;

  __device__ __forceinline__ static constexpr unsigned offset(int row, int col) { return Strip<T>::offset(col, row); }

  template <Scalar Part>
  __device__ __forceinline__ Part at_offset(unsigned bytes) const {
    return block.template at_offset<Part>(bytes);
  }

  __device__ __forceinline__ T operator()(int row, int col) const { return block(col, row); }

  template <int N>
  __device__ __forceinline__ void read(int row, int col, T (&x)[N]) const {
#pragma unroll
    for (int e = 0; e < N; ++e) x[e] = block(col + e, row);
  }
};

/// Eight rows of eight elements in shared memory.
template <class Block, class T>
concept SharedBlockOf = std::same_as<Block, Strip<T>> || std::same_as<Block, Transposed<T>>;

/// The same in any memory.
template <class Block, class T>
concept BlockOf = requires(const Block& block, int index, T (&pair)[2]) {
  block(index, index);
  block.read(index, index, pair);
};

}  // namespace batchol::detail
