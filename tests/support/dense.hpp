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

template <Scalar T>
Dense dense(const Matrices<T>& batch, int item) {
  Dense matrix(batch.n, batch.cols);
  for (std::size_t e = 0; e < matrix.elements.size(); ++e) {
    const T x = batch.elements[item * matrix.elements.size() + e];
    matrix.elements[e] = {cuda::std::real(x), cuda::std::imag(x)};
  }
  return matrix;
}

template <Scalar T>
inline constexpr double roundoff = std::numeric_limits<Real<T>>::epsilon() / 2;

/// LAPACK's ratio for a solve, times the roundoff: the worst column's |b - M x|_1 / (|M|_1 |x|_1). It keeps a NaN.
double solve_error(const Dense& m, const Dense& x, const Dense& b);

/// LAPACK's ratio for an inverse, times the roundoff: |I - M X|_1 / (n |M|_1 |X|_1). It keeps a NaN.
double inverse_error(const Dense& m, const Dense& x);

}  // namespace batchol::test
