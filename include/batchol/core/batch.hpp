// The view of a batch of matrices.
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include <batchol/core/error.hpp>
#include <batchol/core/matrix.hpp>
#include <batchol/core/pointer.hpp>
#include <batchol/core/scalar.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {

/// Where a batch's elements lie, whatever their type.
struct Geometry {
  std::int64_t rows, cols, count, ld;
  /// From one item to the next; or for a pointer array, from each pointer to its item.
  std::int64_t stride;
  /// From one element of a line to the next.
  std::int64_t step;
  Layout layout;
  bool pointer_array;
  /// Tells apart the ways in which several leading extents can be numbered as one; 0 if there were not several.
  std::uint16_t numbering = 0;

  /// A line is what runs along memory: a column, or in `row_major` a row.
  constexpr std::int64_t lines() const { return layout == Layout::col_major ? cols : rows; }
  constexpr std::int64_t line_length() const { return layout == Layout::col_major ? rows : cols; }
  constexpr bool empty() const { return rows == 0 || cols == 0 || count == 0; }
  /// The elements from an item's first to its last, padding included.
  constexpr std::int64_t item_span() const { return empty() ? 0 : (lines() - 1) * ld + (line_length() - 1) * step + 1; }
};

struct BatchAccess;

}  // namespace detail

/// A batch of matrices, made by `col_major`, `row_major`, `interleaved` or `view`. It owns nothing and is trivially
/// copyable.
template <Element T>
class Batch {
 public:
  /// A mutable view converts to a read-only one.
  template <Scalar U>
    requires std::same_as<const U, T>
  __host__ __device__ constexpr Batch(const Batch<U>& other)
      : orders_(other.orders_), lds_(other.lds_), address_(other.address_), geometry_(other.geometry_) {}

  __host__ __device__ constexpr std::int64_t rows() const { return geometry_.rows; }
  __host__ __device__ constexpr std::int64_t cols() const { return geometry_.cols; }
  __host__ __device__ constexpr std::int64_t count() const { return geometry_.count; }
  __host__ __device__ constexpr std::int64_t ld() const { return geometry_.ld; }
  /// The elements from one item to the next; 0 for a pointer array.
  __host__ __device__ constexpr std::int64_t stride() const { return geometry_.pointer_array ? 0 : geometry_.stride; }
  /// The elements from one entry of a column, or in `row_major` of a row, to the next: 1 unless items interleave.
  __host__ __device__ constexpr std::int64_t step() const { return geometry_.step; }
  __host__ __device__ constexpr Layout layout() const { return geometry_.layout; }
  /// What `with_orders` and `with_lds` were given, or null.
  __host__ __device__ constexpr const int* orders() const { return orders_; }
  __host__ __device__ constexpr const int* lds() const { return lds_; }

  /// Item `index`. This and the next two read the view's arrays, so call them where that memory can be read.
  __host__ __device__ Matrix<T> operator[](std::int64_t index) const {
    return {first_of(index), lds_ != nullptr ? lds_[index] : ld(), layout(), step()};
  }

  /// Whether the `ld` of item `index` leaves room for a leading block of that shape.
  __host__ __device__ bool holds(std::int64_t index, std::int64_t height, std::int64_t width) const {
    return lds_ == nullptr || lds_[index] >= (layout() == Layout::col_major ? height : width);
  }

  /// The order of item `index` of a square batch; -1 if that, or the item's `ld`, is out of range.
  __host__ __device__ int order(std::int64_t index) const {
    const int n = orders_ != nullptr ? orders_[index] : static_cast<int>(rows());
    return n >= 0 && n <= rows() && holds(index, n, n) ? n : -1;
  }

  /// The same batch, in which item b is only the leading block of order `orders[b]`.
  [[nodiscard]] Batch with_orders(Pointer<const int> orders) const {
    if (rows() != cols()) {
      detail::reject("with_orders", "the view has ", rows(), " rows and ", cols(),
                     " cols; expected square matrices (right-hand sides follow their matrices' orders)");
    }
    Batch mixed = *this;
    mixed.orders_ = checked("with_orders", orders.get());
    return mixed;
  }

  /// The same array of pointers, in which item b has the leading dimension `lds[b]`.
  [[nodiscard]] Batch with_lds(Pointer<const int> lds) const {
    if (!geometry_.pointer_array) detail::reject("with_lds", "the view is strided; expected an array of pointers");
    if (geometry_.stride != 0)
      detail::reject("with_lds", "the view is a block that starts within its items; expected whole items");
    Batch mixed = *this;
    mixed.lds_ = checked("with_lds", lds.get());
    return mixed;
  }

  /// The `count` items from `first` on, with their orders and leading dimensions.
  [[nodiscard, gnu::noinline]] Batch slice(std::int64_t first, std::int64_t count) const {
    if (first < 0 || count < 0 || count > geometry_.count - first) {
      detail::reject("slice", "first is ", first, " and count is ", count, "; expected a part of the batch's ",
                     geometry_.count, " items");
    }
    Batch part = *this;
    part.geometry_.count = count;
    if (address_ != nullptr && geometry_.pointer_array) part.address_ = pointers() + first;
    if (address_ != nullptr && !geometry_.pointer_array) part.address_ = data() + first * stride();
    if (orders_ != nullptr) part.orders_ += first;
    if (lds_ != nullptr) part.lds_ += first;
    return part;
  }

  /// The `height` x `width` part of every item that starts at (`row`, `col`).
  [[nodiscard, gnu::noinline]] Batch block(std::int64_t row, std::int64_t col, std::int64_t height,
                                           std::int64_t width) const {
    if (orders_ != nullptr || lds_ != nullptr)
      detail::reject("block", "the view has mixed sizes; expected items of one order and one ld");
    if (row < 0 || height < 0 || height > rows() - row) {
      detail::reject("block", "row is ", row, " and rows is ", height, "; expected a part of the view's ", rows(),
                     " rows");
    }
    if (col < 0 || width < 0 || width > cols() - col) {
      detail::reject("block", "col is ", col, " and cols is ", width, "; expected a part of the view's ", cols(),
                     " cols");
    }
    Batch part = *this;
    part.geometry_.rows = height;
    part.geometry_.cols = width;
    const std::int64_t offset =
        part.geometry_.empty() ? 0 : Matrix<T>(nullptr, ld(), layout(), step()).offset(row, col);
    if (geometry_.pointer_array) part.geometry_.stride += offset;
    if (!geometry_.pointer_array && address_ != nullptr) part.address_ = data() + offset;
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

  constexpr Batch(const void* address, const detail::Geometry& geometry) : address_(address), geometry_(geometry) {}

  __host__ __device__ T* data() const { return static_cast<T*>(const_cast<void*>(address_)); }
  __host__ __device__ T* const* pointers() const { return static_cast<T* const*>(address_); }

  __host__ __device__ T* first_of(std::int64_t index) const {
    return geometry_.pointer_array ? pointers()[index] + geometry_.stride : data() + index * geometry_.stride;
  }

  const int* checked(std::string_view call, const int* array) const {
    if (array == nullptr && count() > 0) detail::reject(call, "the array is null; expected an int for each item");
    return array;
  }

  const int* orders_ = nullptr;
  const int* lds_ = nullptr;
  /// Of the first item, or of the array of pointers.
  const void* address_;
  detail::Geometry geometry_;
};

namespace detail {

/// A parameter that takes a mutable or a read-only view of the scalar that another parameter has fixed.
template <Element T>
using Input = std::type_identity_t<Batch<const T>>;

/// What the factories and the argument checks may do with a batch, and users may not.
struct BatchAccess {
  template <Element T>
  static constexpr Batch<T> make(const void* address, const Geometry& geometry) {
    return {address, geometry};
  }
  template <Element T>
  static constexpr const Geometry& geometry(const Batch<T>& batch) {
    return batch.geometry_;
  }
  /// `batch[index]`, of a batch that has no `lds`.
  template <Element T>
  __host__ __device__ static Matrix<T> uniform_item(const Batch<T>& batch, std::int64_t index) {
    return {batch.first_of(index), batch.ld(), batch.layout(), batch.step()};
  }
  /// The leading `n` x `n` blocks, or the whole of smaller matrices.
  template <Element T>
  static constexpr Batch<T> leading(Batch<T> batch, std::int64_t n) {
    if (n < batch.rows()) batch.geometry_.rows = batch.geometry_.cols = n;
    return batch;
  }
  template <Element T>
  static constexpr Batch<T> without_orders(Batch<T> batch) {
    batch.orders_ = nullptr;
    return batch;
  }
  /// For a kernel that takes an output, and is told not to write it.
  template <Scalar T>
  static constexpr Batch<T> as_mutable(const Batch<const T>& batch) {
    Batch<T> same(batch.address_, batch.geometry_);
    same.orders_ = batch.orders_;
    same.lds_ = batch.lds_;
    return same;
  }

  /// The pointer that the caller gave.
  template <Element T>
  static constexpr const void* address(const Batch<T>& batch) {
    return batch.address_;
  }
};

/// Whether a batch's items may differ in order or in `ld`.
template <Element T>
__host__ __device__ constexpr bool is_mixed(const Batch<T>& batch) {
  return batch.orders() != nullptr || batch.lds() != nullptr;
}

/// `batch`, with the orders of `other` if that has any.
template <Element T, Element U>
Batch<T> with_orders_of(const Batch<T>& batch, const Batch<U>& other) {
  return other.orders() != nullptr ? batch.with_orders(other.orders()) : batch;
}

}  // namespace detail
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
