// least_squares in plain C++, on host memory: Householder's QR of a copy of each item.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <batchol/host/vectors.hpp>
#include <batchol/ops/least_squares/qr_factor.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol {

template <Scalar T>
struct Kernel<LeastSquares, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const detail::LeastSquaresProblem<T>& problem, const Device& /*device*/,
                     std::span<std::byte> /*scratch*/) {
    const std::int64_t m = problem.x.rows();
    std::vector<T> triangle(detail::QrFactor<T>::elements(problem));
    for (std::int64_t item = 0; item < problem.count(); ++item) {
      const detail::QrFactor<T> r(problem, item, triangle.data());
      detail::HostVectors<T> columns(r.height(), m);
      for (int col = 0; col < r.height(); ++col) {
        r.start(col, 0, m);
        const auto given = r.scaled_column(col);
        for (std::int64_t row = 0; row < m; ++row) columns.set(col, row, given(row));
      }
      for (int col = 0; col < r.width(); ++col) reflect(r, col, columns, m);
      r.finish(OneThread{});
    }
  }

 private:
  struct OneThread {
    static constexpr int rank = 0, size = 1;

    static T sum(T value) { return value; }
    static void synchronize() {}
  };

  /// Clears column `j` of the `m` rows into the triangle.
  static void reflect(const detail::QrFactor<T>& r, int j, detail::HostVectors<T>& columns, std::int64_t m) {
    const Real<T> before = detail::real_part(r(j, j));
    const Real<T> after = std::hypot(before, std::sqrt(detail::real_part(columns.dot(j, j, m))));
    r(j, j) = after;
    for (int col = j + 1; col < r.height() && after != 0; ++col) {
      const T old = r(col, j);
      r(col, j) = old * (before / after) + columns.dot(col, j, m) / after;
      columns.subtract(col, (old + r(col, j)) / (before + after), j);
    }
  }
};

}  // namespace batchol
