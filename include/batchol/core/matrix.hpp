// The view of one matrix.
#pragma once

#include <batchol/base/standard.hpp>
#include <batchol/core/scalar.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// Which index runs along memory: the row's in `col_major`, the column's in `row_major`.
enum class Layout { col_major, row_major };

/// One item of a batch, or any matrix that a kernel hands to `batchol::device`.
template <Element T>
class Matrix {
 public:
  /// Columns, or in `row_major` rows, lie `ld` elements apart, and the elements within them `step` apart.
  __host__ __device__ constexpr Matrix(T* data, std::int64_t ld, Layout layout = Layout::col_major,
                                       std::int64_t step = 1)
      : data_(data), ld_(ld), step_(step), layout_(layout) {}

  /// A mutable matrix converts to a read-only one.
  template <Scalar U>
    requires std::same_as<const U, T>
  __host__ __device__ constexpr Matrix(const Matrix<U>& other)
      : Matrix(other.data(), other.ld(), other.layout(), other.step()) {}

  __host__ __device__ constexpr T* data() const { return data_; }
  __host__ __device__ constexpr std::int64_t ld() const { return ld_; }
  __host__ __device__ constexpr std::int64_t step() const { return step_; }
  __host__ __device__ constexpr Layout layout() const { return layout_; }

  /// How many elements after `data()` the element (`row`, `col`) lies.
  __host__ __device__ constexpr std::int64_t offset(std::int64_t row, std::int64_t col) const {
    const bool down = layout_ == Layout::col_major;
    return row * (down ? step_ : ld_) + col * (down ? ld_ : step_);
  }
  __host__ __device__ constexpr T& operator()(std::int64_t row, std::int64_t col) const {
    return data_[offset(row, col)];
  }

 private:
  T* data_;
  std::int64_t ld_;
  std::int64_t step_;
  Layout layout_;
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
