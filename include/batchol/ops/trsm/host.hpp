// Triangular solves in plain C++, on host memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/host/rows.hpp>
#include <batchol/ops/trsm/spec.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::SolveOperation Op, Scalar T>
struct Kernel<Op, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const SolveProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    if (Op::is_empty(problem)) return;  // Other operations' host kernels call this one directly.
    for (std::int64_t item = 0; item < problem.count(); ++item) {
      const int n = problem.order(item);
      if (n == 0) continue;
      detail::for_each_pass(problem, item, n, [&](const detail::Pass<T>& pass) {
        // Rows solve X L^H = C, whose transpose has conj(L).
        const detail::ConjugateIf maybe_conj = {!pass.maybe_conj.conjugates};
        constexpr std::int64_t lanes = detail::HostLanes<T>::count;
        for (std::int64_t first = 0; first < problem.b.cols(); first += lanes) {
          const detail::Strided<T> b = pass.b.from_col(first);
          detail::solve_host_rows<T>(
              pass.l, n, n, static_cast<int>(std::min(problem.b.cols() - first, lanes)),
              [&](int rhs, int k, bool /*fresh*/) { return maybe_conj(b(k, rhs)); },
              [&](int rhs, int k, T x) { b(k, rhs) = maybe_conj(x); });
        }
      });
    }
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
