// Products of matrices with vectors on the host, in extended precision, from which recipes estimate residuals.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <valarray>

#include <batchol/core/batch.hpp>

#include "timing/covariance.hpp"

namespace batchol::tools {

/// How a batch's memory stands for matrices. An upper triangle holds the adjoint of the lower one.
enum class Form { whole, lower, hermitian, identity };

using Vector = std::valarray<std::complex<long double>>;

inline long double length(const Vector& vector) {
  long double sum = 0;
  for (const std::complex<long double>& element : vector) sum += std::norm(element);
  return std::sqrt(sum);
}

/// x^H y.
inline Vector::value_type dot(const Vector& x, const Vector& y) {
  Vector::value_type sum = 0;
  for (std::size_t k = 0; k < x.size(); ++k) sum += std::conj(x[k]) * y[k];
  return sum;
}

/// The larger of two ratios, or NaN if either is.
inline double worse(double one, double other) { return one > other || std::isnan(one) ? one : other; }

/// The length of a matrix times these estimates its Frobenius norm.
inline Vector random_signs(std::int64_t size) {
  Vector signs(size);
  for (std::int64_t k = 0; k < size; ++k) signs[k] = noise(k) < 0 ? -1 : 1;
  return signs;
}

/// One item of a batch in host memory.
template <Scalar T>
class Probed {
 public:
  Probed(Batch<const T> batch, std::int64_t item, Form form = Form::whole)
      : matrix_(batch[item]), rows_(batch.rows()), cols_(batch.cols()), form_(form) {}

  std::complex<long double> operator()(std::int64_t row, std::int64_t col) const {
    if (row < col && form_ == Form::lower) return 0;
    const T element = row < col && form_ == Form::hermitian ? detail::conjugate(matrix_(col, row)) : matrix_(row, col);
    return {cuda::std::real(element), row == col && form_ == Form::hermitian ? 0 : cuda::std::imag(element)};
  }

  [[nodiscard]] Vector column(std::int64_t col) const {
    Vector elements(rows_);
    for (std::int64_t row = 0; row < rows_; ++row) elements[row] = (*this)(row, col);
    return elements;
  }

  Vector operator*(const Vector& vector) const {
    Vector product(rows_);
    for (std::int64_t col = 0; col < cols_; ++col) product += column(col) * vector[col];
    return product;
  }

  [[nodiscard]] Vector adjoint_times(const Vector& vector) const {
    Vector product(cols_);
    for (std::int64_t e = 0; e < rows_ * cols_; ++e)
      product[e / rows_] += std::conj((*this)(e % rows_, e / rows_)) * vector[e % rows_];
    return product;
  }

  /// The y with L y = x, for a lower triangle L.
  [[nodiscard]] Vector substituted(Vector x) const {
    for (std::int64_t col = 0; col < cols_; ++col) {
      x[col] /= (*this)(col, col);
      for (std::int64_t row = col + 1; row < rows_; ++row) x[row] -= (*this)(row, col) * x[col];
    }
    return x;
  }

  /// The same with L^H.
  [[nodiscard]] Vector substituted_back(Vector x) const {
    for (std::int64_t col = cols_ - 1; col >= 0; --col) {
      for (std::int64_t row = col + 1; row < rows_; ++row) x[col] -= std::conj((*this)(row, col)) * x[row];
      x[col] /= std::conj((*this)(col, col));
    }
    return x;
  }

  /// For a factor L: log det A.
  [[nodiscard]] long double logdet() const {
    long double sum = 0;
    for (std::int64_t k = 0; k < rows_; ++k) sum += std::log(std::norm((*this)(k, k)));
    return sum;
  }

  /// Also for a factor: an estimate of the condition number of A, once that is scaled to a unit diagonal.
  [[nodiscard]] long double condition() const {
    Vector scaled = random_signs(rows_);
    long double cancelled = 0;
    for (std::int64_t row = 0; row < rows_; ++row) {
      long double variance = 0;
      for (std::int64_t col = 0; col <= row; ++col) variance += std::norm((*this)(row, col));
      scaled[row] *= std::sqrt(variance);
      cancelled += variance / std::norm((*this)(row, row));
    }
    return std::max(std::pow(length(substituted(scaled)), 2), cancelled);
  }

  /// The Frobenius norm.
  [[nodiscard]] long double norm() const {
    Vector lengths(cols_);
    for (std::int64_t col = 0; col < cols_; ++col) lengths[col] = length(column(col));
    return length(lengths);
  }

 private:
  Matrix<const T> matrix_;
  std::int64_t rows_, cols_;
  Form form_;
};

/// As LAPACK's test ratios, but over the root of the `terms` that each element sums, not their number.
template <Scalar T>
double ratio_of(const Vector& residual, long double scale, std::int64_t terms) {
  const long double error = length(residual);
  return error == 0
             ? 0
             : static_cast<double>(error / scale / std::sqrt(terms) / (std::numeric_limits<Real<T>>::epsilon() / 2));
}

}  // namespace batchol::tools
