// potrf_backward in plain C++, on host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/host/rows.hpp>
#include <batchol/ops/potrf_backward/solves.hpp>
#include <batchol/ops/trsm/host.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol {

template <Scalar T>
struct Kernel<PotrfBackward, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const detail::BackwardProblem<T>& problem, const Device& device,
                     std::span<std::byte> /*scratch*/) {
    for (std::int64_t item = 0; item < problem.count(); ++item) {
      const int n = problem.order(item);
      if (n == 0) continue;
      const Matrix<T> a_bar = problem.a_bar[item];
      const auto set_to_half = [&](auto twice) {
        for (int i = 0; i < n; ++i) {
          for (int j = 0; j <= i; ++j) detail::set_hermitian(a_bar, i, j, twice(i, j) / Real<T>{2});
        }
      };
      detail::multiply_host_triangles(detail::strided(problem.l[item]), detail::strided(problem.l_bar[item]),
                                      detail::strided(a_bar), n);
      set_to_half(a_bar);
      for (const SolveProblem<T>& solve : detail::backward_solves(problem.slice(item, 1)))
        Kernel<Trsm, Host, T>::launch(solve, device, {});
      set_to_half([&](int i, int j) { return a_bar(i, j) + detail::conjugate(a_bar(j, i)); });
    }
  }
};

}  // namespace batchol
