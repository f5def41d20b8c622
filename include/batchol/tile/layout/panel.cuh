// A panel: the strips that a block holds in shared memory.
#pragma once

#include <batchol/arch/shared_memory.cuh>
#include <batchol/base/integer.hpp>
#include <batchol/base/standard.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/tile/layout/column_exchange.cuh>
#include <batchol/tile/layout/strip.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

struct ColumnRange {
  int begin, end;
};

template <RealScalar R>
struct alignas(16) StripPivots {
  R value[strip_width];
  R inverse_root[strip_width];
};

/// The rows of a panel from `first` on.
template <class Strips>
struct RowsBelow {
  static constexpr bool is_triangle = false;

  __device__ __forceinline__ auto strip(int col) const { return panel.strip(col).from_row(first); }

  Strips panel;
  int first;
};

/// Strips side by side, each of `height` rows. A `Packed` panel leaves out the rows above each
/// strip's diagonal block. Behind the strips lie the head's exchange and the pivots.
template <Scalar T, bool Packed = false>
class Panel {
 public:
  using Exchange = ColumnExchange<T, strip_width>;
  static constexpr bool is_triangle = Packed;

  __host__ __device__ static constexpr std::size_t bytes(std::size_t height, std::size_t width) {
    return elements(height, width) * sizeof(T) + sizeof(Exchange) + width / strip_width * sizeof(StripPivots<Real<T>>);
  }

  /// For a panel that has no use for the exchange or the pivots.
  __host__ __device__ static constexpr std::size_t strip_bytes(std::size_t height, std::size_t width) {
    return elements(height, width) * sizeof(T);
  }

  __device__ __forceinline__ Panel(T* memory, int height, int width, bool leads = Packed)
      : Panel(arch::shared_address(memory), height, width, leads) {}

  /// A panel whose exchange and pivots lie apart from its strips, in the `bytes(0, width)` at that address.
  __device__ __forceinline__ static Panel apart(Strip<T> first, int height, unsigned pivots)
    requires(!Packed)
  {
    Panel panel(pivots, 0, 0, false);
    panel.first_ = first;
    panel.height_ = height;
    return panel;
  }

  /// A panel in `sizeof(Exchange)` fewer bytes. The exchange takes its last two rows, so those are not factored.
  __device__ __forceinline__ Panel with_exchange_in_last_rows() const {
    static_assert(sizeof(Exchange) <= 2 * Strip<T>::row_bytes);
    Panel smaller = *this;
    smaller.pivots_ -= unsigned{sizeof(Exchange)};
    return smaller;
  }

  /// The same strips, with the exchange and the pivots of another panel.
  __device__ __forceinline__ Panel with_pivots_of(Panel other) const {
    Panel same = *this;
    same.pivots_ = other.pivots_;
    return same;
  }

  /// See `Strip::opaque`.
  __device__ __forceinline__ Panel opaque() const {
    Panel same = *this;
    same.first_ = first_.opaque();
    same.pivots_ = arch::keep(pivots_);
    return same;
  }

  /// Whether its first column is a factor's first, as in every packed panel.
  __device__ __forceinline__ bool leads() const { return leads_; }

  /// The strip that starts at column `col`, a multiple of 8.
  __device__ __forceinline__ Strip<T> strip(int col) const {
    // Strip s follows s shorter and shorter ones, and its row 0 lies 8s rows before its first.
    const unsigned before = col;
    const unsigned rows_each = Packed ? height_ - before / 2 - strip_width / 2 : height_;
    return first_.from_row(static_cast<int>(before / strip_width * rows_each));
  }
  __device__ __forceinline__ T& operator()(int row, int col) const {
    return strip(col & -strip_width)(row, col & (strip_width - 1));
  }
  /// `strip(col - 8)`, given `strip(col)`: a subtraction in place of a product.
  __device__ __forceinline__ Strip<T> before(Strip<T> strip, int col) const {
    return strip.from_row(Packed ? col - height_ : -height_);
  }

  __device__ __forceinline__ Exchange& exchange() const {
    return arch::shared_at<Exchange>(pivots_ - unsigned{sizeof(Exchange)});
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

  /// The packed panel from (`col`, `col`) on, a multiple of 8. It has no use for the exchange.
  __device__ __forceinline__ Panel trailing(int col) const
    requires Packed
  {
    Panel rest = *this;
    rest.first_ = strip(col).from_row(col);
    rest.pivots_ += col / strip_width * unsigned{sizeof(StripPivots<Real<T>>)};
    rest.height_ -= col;
    return rest;
  }

  /// The rectangle of a packed panel from `row` on, a multiple of 8 below its triangle.
  __device__ __forceinline__ RowsBelow<Panel> below(int row) const
    requires Packed
  {
    return {*this, row};
  }

 private:
  template <class Size>
  __host__ __device__ static constexpr Size elements(Size height, Size width) {
    return width * (Packed ? height - (width - strip_width) / 2 : height);
  }

  __device__ __forceinline__ Panel(unsigned address, int height, int width, bool leads)
      : first_(address),
        pivots_(address + elements(height, width) * unsigned{sizeof(T)} + unsigned{sizeof(Exchange)}),
        height_(height),
        leads_(leads) {}

  Strip<T> first_;
  unsigned pivots_;
  int height_;
  bool leads_;
};

/// A panel, or some of its rows.
template <class Strips, class T>
concept StripsOf = requires(const Strips& strips, int col) {
  { strips.strip(col) } -> std::same_as<Strip<T>>;
  { Strips::is_triangle } -> std::same_as<const bool&>;
};

/// The shared memory that follows so many `bytes`, which are whole elements.
template <Scalar T>
__device__ __forceinline__ T* after_bytes(T* memory, std::size_t bytes) {
  return memory + static_cast<unsigned>(bytes / sizeof(T));
}

/// The block sets whole 16 bytes of shared memory to zero. Barriers are the caller's.
__device__ __forceinline__ void clear_shared(void* memory, std::size_t bytes) {
  const auto pieces = static_cast<unsigned>(bytes / sizeof(uint4));
  for (unsigned piece = threadIdx.x; piece < pieces; piece += blockDim.x) static_cast<uint4*>(memory)[piece] = uint4{};
}

/// The bytes of `triangle_at`.
template <Scalar T>
__host__ __device__ constexpr std::size_t triangle_bytes(std::size_t n) {
  return Panel<T, true>::bytes(round_up(n, strip_width) + 1, round_up(n, strip_width));
}

/// A lower triangle of order `n`. A spare row in each strip puts the strips in different banks.
template <Scalar T>
__device__ __forceinline__ Panel<T, true> triangle_at(T* memory, int n) {
  return {memory, round_up(n, strip_width) + 1, round_up(n, strip_width)};
}

}  // namespace batchol::detail
