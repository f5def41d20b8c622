#include "support/dense.hpp"

#include <algorithm>
#include <cmath>

namespace batchol::test {
namespace {

template <class Element>
Dense tabulate(int rows, int cols, Element element) {
  Dense matrix(rows, cols);
  for (int j = 0; j < cols; ++j) {
    for (int i = 0; i < rows; ++i) matrix(i, j) = element(i, j);
  }
  return matrix;
}

/// Passes over the zeros at the ends of each row of `m`. Its diagonal is never one of them, so a NaN in `x` still
/// shows.
Dense residual(const Dense& m, const Dense& x, Dense b) {
  const Dense rows = m.adjoint();
  for (int i = 0; i < m.rows; ++i) {
    int first = 0;
    int last = m.cols - 1;
    while (first < i && rows(first, i) == Dense::Value()) ++first;
    while (last > i && rows(last, i) == Dense::Value()) --last;
    for (int j = 0; j < x.cols; ++j) {
      // In parts, since the product of std::complex is a slow call.
      long double real = 0;
      long double imag = 0;
      for (int k = first; k <= last; ++k) {
        real += rows(k, i).real() * x(k, j).real() + rows(k, i).imag() * x(k, j).imag();
        imag += rows(k, i).real() * x(k, j).imag() - rows(k, i).imag() * x(k, j).real();
      }
      b(i, j) -= Dense::Value(real, imag);
    }
  }
  return b;
}

long double worse(long double x, long double y) { return std::isnan(y) ? y : std::max(x, y); }

long double column_norm(const Dense& matrix, int col) {
  long double sum = 0;
  for (int i = 0; i < matrix.rows; ++i) sum += std::sqrt(std::norm(matrix(i, col)));
  return sum;
}

long double norm(const Dense& matrix) {
  long double most = 0;
  for (int j = 0; j < matrix.cols; ++j) most = worse(most, column_norm(matrix, j));
  return most;
}

}  // namespace

Dense Dense::adjoint() const {
  return tabulate(cols, rows, [this](int i, int j) { return std::conj((*this)(j, i)); });
}

Dense Dense::lower() const {
  return tabulate(rows, cols, [this](int i, int j) { return i >= j ? (*this)(i, j) : Value(); });
}

Dense Dense::hermitian() const {
  return tabulate(rows, cols, [this](int i, int j) {
    if (i == j) return Value((*this)(i, i).real());
    return i > j ? (*this)(i, j) : std::conj((*this)(j, i));
  });
}

double solve_error(const Dense& m, const Dense& x, const Dense& b) {
  const Dense r = residual(m, x, b);
  const long double scale = norm(m);
  long double worst = 0;
  for (int j = 0; j < x.cols && m.rows > 0; ++j) worst = worse(worst, column_norm(r, j) / scale / column_norm(x, j));
  return static_cast<double>(worst);
}

double inverse_error(const Dense& m, const Dense& x) {
  if (m.rows == 0) return 0;
  int step = m.rows > 137 ? 5 : 1;
  if (m.rows > 320) step = 61;
  const int cols = (m.rows + step - 1) / step;
  const Dense identity = tabulate(m.rows, cols, [&](int i, int j) { return i == j * step ? 1 : 0; });
  const Dense some = tabulate(m.rows, cols, [&](int i, int j) { return x(i, j * step); });
  return static_cast<double>(norm(residual(m, some, identity)) / m.rows / norm(m) / norm(x));
}

}  // namespace batchol::test
