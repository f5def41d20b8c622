// Plain matrices in extended precision, for judging solves and inverses.
#pragma once

#include <complex>
#include <limits>
#include <vector>

#include "support/matrices.hpp"

namespace batchol::test {

struct Dense {
  using Value = std::complex<long double>;

  Dense(int height, int width) : rows(height), cols(width), elements(std::size_t{1} * rows * cols) {}

  Value& operator()(int row, int col) { return elements[std::size_t{1} * col * rows + row]; }
  Value operator()(int row, int col) const { return elements[std::size_t{1} * col * rows + row]; }

  [[nodiscard]] Dense adjoint() const;
  /// Zero above the diagonal.
  [[nodiscard]] Dense lower() const;
  /// The Hermitian matrix that has this lower triangle.
  [[nodiscard]] Dense hermitian() const;

  int rows, cols;
  std::vector<Value> elements;
};

/// Of a packed column-major matrix.
template <Scalar T>
Dense dense(const T* elements, int rows, int cols) {
  Dense matrix(rows, cols);
  for (std::size_t e = 0; e < matrix.elements.size(); ++e) {
    matrix.elements[e] = {cuda::std::real(elements[e]), cuda::std::imag(elements[e])};
  }
  return matrix;
}

template <Scalar T>
Dense dense(const Matrices<T>& batch, int item) {
  return dense(batch[item].data(), batch.n, batch.cols);
}

template <Scalar T>
inline constexpr double roundoff = std::numeric_limits<Real<T>>::epsilon() / 2;

/// LAPACK's ratio for a solve, times the roundoff: the worst column's |b - M x|_1 / (|M|_1 |x|_1). It keeps a NaN.
double solve_error(const Dense& m, const Dense& x, const Dense& b);

/// LAPACK's ratio for an inverse, times the roundoff: |I - M X|_1 / (n |M|_1 |X|_1). It keeps a NaN.
/// Beyond order 137, the residual is that of every fifth column, and beyond 320 of every 61st.
double inverse_error(const Dense& m, const Dense& x);

}  // namespace batchol::test
