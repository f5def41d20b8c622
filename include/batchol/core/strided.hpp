// A matrix that can be mirrored, so that one kernel serves both directions of a substitution.
#pragma once

#include <batchol/base/standard.hpp>
#include <batchol/core/matrix.hpp>
#include <batchol/core/scalar.hpp>

namespace batchol::detail {

/// A matrix with signed strides.
template <Element T>
struct Strided {
  T* data;
  std::int64_t row_stride;
  std::int64_t col_stride;
  /// Whether it is the columns that run along memory.
  bool down;
  /// Whether the diagonal counts as ones, and must not be touched.
  bool unit = false;

  __host__ __device__ constexpr T& operator()(std::int64_t row, std::int64_t col) const {
    return data[row * row_stride + col * col_stride];
  }

  __host__ __device__ constexpr Strided<const T> as_const() const { return {data, row_stride, col_stride, down, unit}; }

  __host__ __device__ constexpr Strided transposed() const { return {data, col_stride, row_stride, !down, unit}; }

  __host__ __device__ constexpr std::remove_const_t<T> diagonal(std::int64_t k) const {
    return unit ? 1 : (*this)(k, k);
  }

  /// The matrix or its transpose, whichever has the lines of memory as its columns.
  __host__ __device__ constexpr Strided as_lines() const { return down ? *this : transposed(); }

  /// The columns from `col` on.
  __host__ __device__ constexpr Strided from_col(std::int64_t col) const {
    return {data + col * col_stride, row_stride, col_stride, down};
  }

  /// The first `n` rows, last first.
  __host__ __device__ constexpr Strided upside_down(std::int64_t n) const {
    return {data + (n - 1) * row_stride, -row_stride, col_stride, down, unit};
  }

  /// The leading `n` x `n` block, mirrored in its other diagonal. A lower triangle stays one, and going forwards
  /// through it is going backwards through the transpose.
  __host__ __device__ constexpr Strided antitransposed(std::int64_t n) const {
    return upside_down(n).transposed().upside_down(n);
  }
};

template <Element T>
__host__ __device__ constexpr Strided<T> strided(Matrix<T> matrix, bool unit = false) {
  return {matrix.data(), matrix.offset(1, 0), matrix.offset(0, 1), matrix.layout() == Layout::col_major, unit};
}

}  // namespace batchol::detail
