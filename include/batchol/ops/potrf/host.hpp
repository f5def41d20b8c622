// potrf in plain C++, on host memory.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/core/host_arithmetic.hpp>
#include <batchol/core/shift.hpp>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol {
namespace detail {

/// Factors A, with `shift` applied to its diagonal, row by row, and returns `info`. As on the GPU, a bad pivot's root
/// is NaN, which reaches all later rows.
template <Scalar T>
int factor_on_host(Matrix<const T> a, Matrix<T> l, std::int64_t n, Shift<Real<T>> shift = {}) {
  const auto row_product = [&](std::int64_t i, std::int64_t j) {
    return pairwise_sum(0, j, [&](auto k) { return l(i, k) * conjugate(l(j, k)); });
  };
  int info = 0;
  for (std::int64_t i = 0; i < n; ++i) {
    for (std::int64_t j = 0; j < i; ++j) l(i, j) = (a(i, j) - row_product(i, j)) / real_part(l(j, j));
    const Real<T> pivot = shift(real_part(a(i, i))) - real_part(row_product(i, i));
    const bool good = pivot > 0 && std::isfinite(pivot);
    l(i, i) = good ? std::sqrt(pivot) : std::numeric_limits<Real<T>>::quiet_NaN();
    if (!good && info == 0) info = static_cast<int>(i + 1);
  }
  return info;
}

}  // namespace detail

template <Scalar T>
struct Kernel<Potrf, Host, T> : RunsAnything, NoScratch {
  static void launch(const detail::PotrfPart<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    for (std::int64_t item = 0; item < problem.a.count(); ++item) {
      const int n = problem.order(item);
      problem.info[item] = n < 0 ? -1 : detail::factor_on_host(problem.a[item], problem.l[item], n);
      for (std::int64_t col = 0; problem.zero_other && col < n; ++col) {
        for (std::int64_t row = 0; row < col; ++row) problem.l[item](row, col) = 0;
      }
    }
  }
};

}  // namespace batchol
