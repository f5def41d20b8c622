// Test matrices on the host, free of any storage form.
#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <vector>

#include <batchol/core/views.hpp>

#include "checking/backward_error.hpp"

namespace batchol::test {

struct Size {
  int n = 0;
  int count = 1;
  int cols = n;
};

/// A batch of Hermitian matrices, or of lower factors. Only their lower triangles mean anything.
/// Right-hand sides are whole, and need not be square.
template <Scalar T>
struct Matrices {
  explicit Matrices(Size size)
      : n(size.n), count(size.count), cols(size.cols), elements(std::size_t{1} * n * cols * count) {}

  T& operator()(int item, int row, int col) { return elements[(std::size_t{1} * item * cols + col) * n + row]; }
  Matrix<const T> operator[](int item) const { return view()[item]; }

  [[nodiscard]] Batch<T> view() { return col_major(elements.data(), {.rows = n, .cols = cols, .count = count}); }
  [[nodiscard]] Batch<const T> view() const {
    return col_major(elements.data(), {.rows = n, .cols = cols, .count = count});
  }

  /// Makes item `item` a copy of another batch's item `from`.
  void assign(int item, const Matrices& other, int from = 0) {
    std::copy_n(other[from].data(), n * cols, elements.begin() + std::ptrdiff_t{item} * n * cols);
  }

  int n;
  int count;
  int cols;
  std::vector<T> elements;
};

template <Scalar T>
bool same_bits(Matrix<const T> a, Matrix<const T> b, int n) {
  return std::memcmp(static_cast<const void*>(a.data()), b.data(), sizeof(T) * n * n) == 0;
}

/// `count` copies of one matrix, given row by row.
template <Scalar T>
Matrices<T> copies_of(std::initializer_list<std::initializer_list<T>> rows, int count = 1) {
  Matrices<T> batch({.n = static_cast<int>(rows.size()), .count = count});
  for (int item = 0; item < count; ++item) {
    for (int i = 0; i < batch.n; ++i) {
      for (int j = 0; j <= i; ++j) batch(item, i, j) = rows.begin()[i].begin()[j];
    }
  }
  return batch;
}

template <Scalar T>
inline constexpr Real<T> not_a_number = std::numeric_limits<Real<T>>::quiet_NaN();

template <Scalar T>
inline constexpr Real<T> infinity = std::numeric_limits<Real<T>>::infinity();

// These are compiled once, optimised, in matrices.cpp.

/// Gaussian-process covariances, all different.
template <Scalar T>
Matrices<T> spd_batch(Size size);

/// The nine types of LAPACK's test, as items 0 to 8. Complex ones have huge imaginary parts on the diagonal.
template <Scalar T>
Matrices<T> lapack_batch(int n);

/// Matrices whose factors have long runs of like entries, so that rounding errors do not cancel: Brownian motion at
/// several scales, its bridge, Lehmer's, constants plus diagonals, AR(1), a graded one, Brownian motion with noise, and
/// two that TF32 splits worst. Complex ones are turned by a phase for each row.
template <Scalar T>
Matrices<T> structured_batch(int n);

/// The `info` of each item of `lapack_batch(n)`.
std::vector<int> lapack_info(int n);

/// The backward error of the leading `order` block of one item.
template <Scalar T>
tools::BackwardError error_of(const Matrices<T>& a, const Matrices<T>& l, int item, int order);

}  // namespace batchol::test
