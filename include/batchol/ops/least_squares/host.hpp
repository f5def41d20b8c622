// least_squares in plain C++, on host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <batchol/core/views.hpp>
#include <batchol/ops/least_squares/spec.hpp>
#include <batchol/ops/potrf/host.hpp>
#include <batchol/ops/potrs/spec.hpp>
#include <batchol/ops/trsm/host.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol {

template <Scalar T>
struct Kernel<LeastSquares, Host, T> : RunsAnything, NoScratch {
  static void launch(const detail::LeastSquaresProblem<T>& problem, const Device& device,
                     std::span<std::byte> /*scratch*/) {
    const std::int64_t n = problem.w.rows();
    std::vector<T> elements(n * n);
    const Batch<T> gram = col_major(elements.data(), {.rows = n, .cols = n, .count = 1});
    for (std::int64_t item = 0; item < problem.count(); ++item) {
      const auto product = [&](std::int64_t i, Matrix<const T> other, std::int64_t j) {
        return detail::pairwise_sum(0, problem.x.rows(),
                                    [&](auto k) { return detail::conjugate(problem.x[item](k, i)) * other(k, j); });
      };
      for (std::int64_t i = 0; i < n; ++i) {
        for (std::int64_t j = 0; j <= i; ++j) gram[0](i, j) = product(i, problem.x[item], j);
        for (std::int64_t j = 0; j < problem.w.cols(); ++j) problem.w[item](i, j) = product(i, problem.y[item], j);
      }
      problem.info[item] = detail::factor_on_host<T>(gram[0], gram[0], n, {problem.ridge});
      Kernel<Potrs, Host, T>::launch(
          {.l = gram, .b = problem.w.slice(item, 1), .stream = nullptr, .info = problem.info + item}, device, {});
    }
  }
};

}  // namespace batchol
