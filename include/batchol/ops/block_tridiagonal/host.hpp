// Block tridiagonal factors and solves in plain C++, on host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/host/arithmetic.hpp>
#include <batchol/ops/block_tridiagonal/spec.hpp>
#include <batchol/ops/potrf/host.hpp>
#include <batchol/ops/trsm/host.hpp>

namespace batchol {
namespace detail {

/// c -= a b, for a square a, with either operand conjugated. With `lower`, only that triangle of c.
template <Scalar T>
void subtract_on_host(Strided<T> c, std::int64_t n, std::int64_t cols, Strided<T> a, ConjugateIf a_conj, Strided<T> b,
                      ConjugateIf b_conj, bool lower) {
  for (std::int64_t j = 0; j < cols; ++j) {
    for (std::int64_t i = lower ? j : 0; i < n; ++i)
      c(i, j) -= pairwise_sum(0, n, [&](std::int64_t k) { return a_conj(a(i, k)) * b_conj(b(k, j)); });
  }
}

}  // namespace detail

template <Scalar T>
struct Kernel<BlockTridiagonalPotrf, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const detail::TridiagonalProblem<T>& problem, const Device& device,
                     std::span<std::byte> /*scratch*/) {
    const int n = problem.order();
    for (std::int64_t system = 0; system < problem.count(); ++system) {
      for (int node = 1;; ++node) {
        const Matrix<T> l = problem.diagonal(system, node);
        problem.info[system] = problem.row_in_system(node, detail::factor_on_host<T>(l, l, n));
        if (problem.has_failed(system) || node == problem.blocks) break;
        const std::int64_t item = problem.item(system, node);
        Kernel<Trsm, Host, T>::launch({.l = problem.d.slice(item, 1),
                                       .b = problem.e.slice(item - system, 1).transposed(),
                                       .stream = nullptr,
                                       .backward = false,
                                       .conjugate = true},
                                      device, {});
        const detail::Strided<T> m = detail::strided(problem.below(system, node));
        detail::subtract_on_host(detail::strided(problem.d[item + 1]), n, n, m, {false}, m.transposed(), {true}, true);
      }
    }
  }
};

template <Scalar T>
struct Kernel<BlockTridiagonalPotrs, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const detail::TridiagonalProblem<T>& problem, const Device& device,
                     std::span<std::byte> /*scratch*/) {
    for (std::int64_t system = 0; system < problem.count(); ++system) {
      if (problem.has_failed(system)) continue;
      const auto substitute = [&](int node, bool forward) {
        const std::int64_t item = problem.item(system, node);
        if (forward ? node > 1 : node < problem.blocks) {
          const detail::Strided<T> m = detail::strided(problem.below(system, forward ? node - 1 : node));
          detail::subtract_on_host(detail::strided(problem.b[item]), problem.order(), problem.b.cols(),
                                   forward ? m : m.transposed(), {forward == problem.conjugate},
                                   detail::strided(problem.b[forward ? item - 1 : item + 1]), {false}, false);
        }
        Kernel<Trsm, Host, T>::launch({.l = problem.d.slice(item, 1),
                                       .b = problem.b.slice(item, 1),
                                       .stream = nullptr,
                                       .forward = forward,
                                       .backward = !forward,
                                       .conjugate = problem.conjugate},
                                      device, {});
      };
      for (int node = 1; node <= problem.blocks; ++node) substitute(node, true);
      for (int node = problem.blocks; node >= 1; --node) substitute(node, false);
    }
  }
};

}  // namespace batchol
