// Textbook matrices on the host, against which the examples check their answers.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <vector>

namespace example {

/// Column-major.
struct Plain {
  Plain(int height, int width) : rows(height), cols(width), elements(std::size_t{1} * rows * cols) {}

  template <std::invocable<int, int> Element>
  Plain(int height, int width, Element element) : Plain(height, width) {
    for (int e = 0; e < rows * cols; ++e) elements[e] = element(e % rows, e / rows);
  }

  double& operator()(int row, int col) { return elements[row + col * rows]; }
  double operator()(int row, int col) const { return elements[row + col * rows]; }

  [[nodiscard]] Plain transposed() const {
    return {cols, rows, [&](int i, int j) { return (*this)(j, i); }};
  }
  [[nodiscard]] double norm() const {
    return std::sqrt(std::inner_product(elements.begin(), elements.end(), elements.begin(), 0.0));
  }

  friend Plain operator+(const Plain& a, const Plain& b) {
    return {a.rows, a.cols, [&](int i, int j) { return a(i, j) + b(i, j); }};
  }
  friend Plain operator-(const Plain& a, const Plain& b) {
    return {a.rows, a.cols, [&](int i, int j) { return a(i, j) - b(i, j); }};
  }

  friend Plain operator*(const Plain& a, const Plain& b) {
    return {a.rows, b.cols, [&](int i, int j) {
              double sum = 0;
              for (int k = 0; k < a.cols; ++k) sum += a(i, k) * b(k, j);
              return sum;
            }};
  }

  /// A^-1 B for a definite A, by Gauss-Jordan elimination.
  friend Plain solve(Plain a, Plain b) {
    for (int k = 0; k < a.rows; ++k) {
      for (int row = 0; row < a.rows; ++row) {
        const double multiple = row == k ? 0 : a(row, k) / a(k, k);
        for (int col = k; col < a.cols; ++col) a(row, col) -= multiple * a(k, col);
        for (int col = 0; col < b.cols; ++col) b(row, col) -= multiple * b(k, col);
      }
    }
    return {b.rows, b.cols, [&](int i, int j) { return b(i, j) / a(i, i); }};
  }

  int rows, cols;
  std::vector<double> elements;
};

}  // namespace example
