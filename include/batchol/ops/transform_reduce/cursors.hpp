// Walks through a matrix's elements in equal steps, with no division on the way.
#pragma once

#include <cstdint>

#include <batchol/base/integer.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/numerics/triangle_order.hpp>

namespace batchol::detail {

/// An element, and where it lies.
template <Scalar T>
struct Fetched {
  T value;
  std::int64_t line, along;
};

/// For elements that are evenly spaced, and lie at the same place of different items, or whose place nobody asks for.
template <Scalar T>
struct EvenCursor {
  const T* first;
  std::int64_t jump;
  std::int64_t line = 0, along = 0;
  std::int64_t offset = 0;

  __host__ __device__ Fetched<T> next() { return {first[(offset += jump) - jump], line, along}; }
};

/// For a matrix whose columns are the lines in memory, each `length` long, or else for its `diagonal`.
template <Scalar T>
class RectangleCursor {
 public:
  __host__ __device__ RectangleCursor(Strided<const T> lines, std::int64_t length, bool diagonal, std::int64_t first,
                                      int step)
      : data_(lines.data),
        diagonal_(diagonal),
        width_(diagonal ? 1 : length),
        line_(first / width_),
        place_(first - line_ * width_),
        in_step_(width_ > step ? Division{0, step} : divided(step, static_cast<unsigned>(width_))) {
    const std::int64_t line_stride = lines.col_stride + (diagonal ? lines.row_stride : 0);
    offset_ = line_ * line_stride + place_ * lines.row_stride;
    jump_ = in_step_.quotient * line_stride + in_step_.remainder * lines.row_stride;
    wrapping_jump_ = jump_ + line_stride - width_ * lines.row_stride;
  }

  [[nodiscard]] __host__ __device__ RowAndCol place() const { return {diagonal_ ? line_ : place_, line_}; }

  __host__ __device__ Fetched<T> next() {
    const Fetched<T> fetched = {data_[offset_], place().col, place().row};
    place_ += in_step_.remainder;
    const bool wraps = place_ >= width_;
    place_ -= wraps ? width_ : 0;
    line_ += in_step_.quotient + (wraps ? 1 : 0);
    offset_ += wraps ? wrapping_jump_ : jump_;
    return fetched;
  }

 private:
  const T* data_;
  bool diagonal_;
  std::int64_t width_, line_, place_;
  Division in_step_;
  std::int64_t offset_ = 0, jump_ = 0, wrapping_jump_ = 0;
};

/// For the lower triangle of such a matrix, or else the upper one. It is folded into a rectangle: its longest line is
/// followed by its shortest, and so on, which makes rows of `n + 1`.
template <Scalar T>
class TriangleCursor {
 public:
  __host__ __device__ TriangleCursor(Strided<const T> lines, std::int64_t n, bool lower, std::int64_t first, int step)
      : lines_(lower ? lines : lines.antitransposed(n).transposed()),
        lower_(lower),
        last_(static_cast<unsigned>(n - 1)),
        row_(static_cast<unsigned>(first / (n + 1))),
        place_(static_cast<unsigned>(first - row_ * (n + 1))),
        in_step_(divided(step, last_ + 2)) {}

  [[nodiscard]] __host__ __device__ RowAndCol place() const {
    return lower_ ? RowAndCol{along(), line()} : RowAndCol{last_ - along(), last_ - line()};
  }

  __host__ __device__ Fetched<T> next() {
    const Fetched<T> fetched = {lines_(along(), line()), place().col, place().row};
    place_ += in_step_.remainder;
    const bool wraps = place_ >= last_ + 2;
    place_ -= wraps ? last_ + 2 : 0;
    row_ += in_step_.quotient + (wraps ? 1 : 0);
    return fetched;
  }

 private:
  [[nodiscard]] __host__ __device__ bool is_folded() const { return place_ + row_ > last_; }
  [[nodiscard]] __host__ __device__ unsigned line() const { return is_folded() ? last_ - row_ : row_; }
  [[nodiscard]] __host__ __device__ unsigned along() const { return is_folded() ? place_ - 1 : place_ + row_; }

  Strided<const T> lines_;
  bool lower_;
  unsigned last_, row_, place_;
  Division in_step_;
};

}  // namespace batchol::detail
