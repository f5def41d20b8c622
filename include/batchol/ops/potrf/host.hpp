// potrf in plain C++, on host memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/ops/potrf/spec.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol {
namespace detail {

/// The sum of l(i, k) conj(l(j, k)) over k in [`begin`, `end`). Summing by halves keeps the error nearly flat in n.
template <Scalar T>
T row_product(Matrix<T> l, std::int64_t i, std::int64_t j, std::int64_t begin, std::int64_t end) {
  if (end - begin > 16) {
    const std::int64_t middle = (begin + end) / 2;
    return row_product(l, i, j, begin, middle) + row_product(l, i, j, middle, end);
  }
  T sum{};
  for (std::int64_t k = end - 1; k >= begin; --k) sum += l(i, k) * conjugate(l(j, k));
  return sum;
}

/// Factors row by row, and returns `info`.
template <Scalar T>
int factor_on_host(Matrix<T> a, std::int64_t n) {
  for (std::int64_t i = 0; i < n; ++i) {
    for (std::int64_t j = 0; j < i; ++j) a(i, j) = (a(i, j) - row_product(a, i, j, 0, j)) / real_part(a(j, j));
    const Real<T> pivot = real_part(a(i, i)) - real_part(row_product(a, i, i, 0, i));
    const bool good = pivot > 0 && std::isfinite(pivot);
    a(i, i) = good ? std::sqrt(pivot) : std::numeric_limits<Real<T>>::quiet_NaN();
    if (!good) return static_cast<int>(i + 1);
  }
  return 0;
}

}  // namespace detail

template <Scalar T>
struct Kernel<Potrf, Host, T> : NoScratch {
  static Verdict can_run(const PotrfProblem<T>& /*problem*/, const Device& /*device*/) { return Verdict::yes(); }

  static void launch(const PotrfProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    for (std::int64_t item = 0; item < problem.a.count(); ++item) {
      problem.info[item] = detail::factor_on_host(problem.a[item], problem.a.rows());
    }
  }
};

}  // namespace batchol
