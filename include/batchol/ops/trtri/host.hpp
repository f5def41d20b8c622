// Inverses in plain C++, on host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/core/host_arithmetic.hpp>
#include <batchol/ops/trtri/spec.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {

/// Returns `info`. Each loop runs in the order that overwrites only what is no longer needed.
template <Scalar T>
int invert_on_host(Strided<T> l, std::int64_t n, Inverse wanted) {
  if (n < 0) return -1;
  for (std::int64_t k = 0; k < n; ++k) {
    if (is_singular(l.diagonal(k))) return static_cast<int>(k + 1);
  }
  for (std::int64_t j = n - 1; j >= 0; --j) {
    if (!l.unit) l(j, j) = quotient(T(1), l(j, j));
    for (std::int64_t i = n - 1; i > j; --i) {
      l(i, j) = -pairwise_sum(j + 1, i + 1, [&](auto k) { return (k < i ? l(i, k) : l.diagonal(i)) * l(k, j); }) *
                l.diagonal(j);
    }
  }
  for (std::int64_t i = 0; wanted != Inverse::of_triangle && i < n; ++i) {
    for (std::int64_t j = 0; j <= i; ++j) {
      const T sum = pairwise_sum(i, n, [&](auto k) { return conjugate(l(k, i)) * l(k, j); });
      if (wanted == Inverse::of_product_whole && j < i) l(j, i) = conjugate(sum);
      l(i, j) = j < i ? sum : T(real_part(sum));
    }
  }
  return 0;
}

}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::InverseOperation Op, Scalar T>
struct Kernel<Op, Host, T> : RunsAnything, NoScratch {
  static void launch(const InverseProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    for (std::int64_t item = 0; item < problem.count(); ++item) {
      problem.info[item] = detail::invert_on_host(problem.triangle(item), problem.order(item), problem.wanted);
    }
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
