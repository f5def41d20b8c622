// Triangular solves in plain C++, on host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/core/host_arithmetic.hpp>
#include <batchol/ops/trsm/spec.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::SolveOperation Op, Scalar T>
struct Kernel<Op, Host, T> : RunsAnything, NoScratch {
  static void launch(const SolveProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    if (Op::is_empty(problem)) return;  // Other operations' host kernels call this one directly.
    for (std::int64_t item = 0; item < problem.count(); ++item) {
      const int n = problem.order(item);
      if (n == 0) continue;
      detail::for_each_pass(problem, item, n, [&](const detail::Pass<T>& pass) {
        for (std::int64_t col = 0; col < problem.b.cols(); ++col) {
          for (std::int64_t i = 0; i < n; ++i) {
            const T known =
                detail::pairwise_sum(0, i, [&](auto k) { return pass.maybe_conj(pass.l(i, k)) * pass.b(k, col); });
            pass.b(i, col) = detail::quotient(pass.b(i, col) - known, pass.maybe_conj(pass.l.diagonal(i)));
          }
        }
      });
    }
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
