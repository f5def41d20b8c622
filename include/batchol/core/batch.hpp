// The view of a batch of matrices.
#pragma once

#include <cstdint>
#include <type_traits>

#include <batchol/core/error.hpp>
#include <batchol/core/scalar.hpp>

namespace batchol {

/// Which index runs along memory: the row's in `col_major`, the column's in `row_major`.
enum class Layout { col_major, row_major };

/// One item of a batch.
template <Element T>
class Matrix {
 public:
  __host__ __device__ constexpr Matrix(T* data, std::int64_t ld, Layout layout)
      : data_(data), ld_(ld), layout_(layout) {}

  __host__ __device__ constexpr T* data() const { return data_; }
  __host__ __device__ constexpr std::int64_t ld() const { return ld_; }
  __host__ __device__ constexpr Layout layout() const { return layout_; }

  /// How many elements after `data()` the element (`row`, `col`) lies.
  __host__ __device__ constexpr std::int64_t offset(std::int64_t row, std::int64_t col) const {
    return layout_ == Layout::col_major ? row + col * ld_ : row * ld_ + col;
  }
  __host__ __device__ constexpr T& operator()(std::int64_t row, std::int64_t col) const {
    return data_[offset(row, col)];
  }

 private:
  T* data_;
  std::int64_t ld_;
  Layout layout_;
};

namespace detail {

/// Where a batch's elements lie, whatever their type.
struct Geometry {
  std::int64_t rows, cols, count, ld, stride;
  Layout layout;
  bool pointer_array;

  /// A line is what lies contiguously: a column, or in `row_major` a row.
  constexpr std::int64_t lines() const { return layout == Layout::col_major ? cols : rows; }
  constexpr std::int64_t line_length() const { return layout == Layout::col_major ? rows : cols; }
  constexpr bool empty() const { return rows == 0 || cols == 0 || count == 0; }
  /// The elements from an item's first to its last, padding included.
  constexpr std::int64_t item_span() const { return empty() ? 0 : (lines() - 1) * ld + line_length(); }
};

struct BatchAccess;

}  // namespace detail

/// A batch of equally shaped matrices, made by `col_major` or `row_major`. It owns nothing and is trivially copyable.
template <Element T>
class Batch {
 public:
  /// A mutable view converts to a read-only one.
  template <Scalar U>
    requires std::same_as<const U, T>
  __host__ __device__ constexpr Batch(const Batch<U>& other)
      : data_(other.data_), pointers_(other.pointers_), geometry_(other.geometry_) {}

  __host__ __device__ constexpr std::int64_t rows() const { return geometry_.rows; }
  __host__ __device__ constexpr std::int64_t cols() const { return geometry_.cols; }
  __host__ __device__ constexpr std::int64_t count() const { return geometry_.count; }
  __host__ __device__ constexpr std::int64_t ld() const { return geometry_.ld; }
  /// The elements from one item to the next; 0 for a pointer array.
  __host__ __device__ constexpr std::int64_t stride() const { return geometry_.stride; }
  __host__ __device__ constexpr Layout layout() const { return geometry_.layout; }

  /// Item `index`. For a pointer array this reads the array, so call it where that memory can be read.
  __host__ __device__ constexpr Matrix<T> operator[](std::int64_t index) const {
    return {geometry_.pointer_array ? pointers_[index] : data_ + index * stride(), ld(), layout()};
  }

  /// The `count` items from `first` on.
  [[nodiscard]] constexpr Batch slice(std::int64_t first, std::int64_t count) const {
    if (first < 0 || count < 0 || count > geometry_.count - first) {
      detail::reject("slice", "first is ", first, " and count is ", count, "; expected a part of the batch's ",
                     geometry_.count, " items");
    }
    Batch part = *this;
    part.geometry_.count = count;
    if (data_ != nullptr) part.data_ += first * stride();
    if (pointers_ != nullptr) part.pointers_ += first;
    return part;
  }

  /// The same memory with rows and columns swapped. Nothing is conjugated.
  [[nodiscard]] __host__ __device__ constexpr Batch transposed() const {
    Batch swapped = *this;
    swapped.geometry_.rows = cols();
    swapped.geometry_.cols = rows();
    swapped.geometry_.layout = layout() == Layout::col_major ? Layout::row_major : Layout::col_major;
    return swapped;
  }

 private:
  template <Element>
  friend class Batch;
  friend detail::BatchAccess;

  constexpr Batch(T* data, T* const* pointers, const detail::Geometry& geometry)
      : data_(data), pointers_(pointers), geometry_(geometry) {}

  T* data_;
  T* const* pointers_;
  detail::Geometry geometry_;
};

namespace detail {

/// What the factories and the argument checks may do with a batch, and users may not.
struct BatchAccess {
  template <Element T>
  static constexpr Batch<T> make(T* data, T* const* pointers, const Geometry& geometry) {
    return {data, pointers, geometry};
  }
  template <Element T>
  static constexpr const Geometry& geometry(const Batch<T>& batch) {
    return batch.geometry_;
  }
  /// The pointer that the caller gave.
  template <Element T>
  static constexpr const void* address(const Batch<T>& batch) {
    return batch.geometry_.pointer_array ? static_cast<const void*>(batch.pointers_) : batch.data_;
  }
};

}  // namespace detail
}  // namespace batchol
