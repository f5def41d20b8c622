// block_tridiagonal_inverse in plain C++, on host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/block_tridiagonal/host.hpp>
#include <batchol/ops/block_tridiagonal_inverse/spec.hpp>
#include <batchol/ops/trtri/host.hpp>

namespace batchol {

template <Scalar T>
struct Kernel<BlockTridiagonalInverse, Host, T> : detail::RunsAnything {
  using Problem = detail::TridiagonalInverseProblem<T>;

  /// For a copy of G.
  static std::size_t scratch_bytes(const Problem& problem, const Device& /*device*/) {
    return sizeof(T) * (problem.d.rows() * problem.d.rows() + 1);
  }

  static void launch(const Problem& problem, const Device& device, std::span<std::byte> scratch) {
    Kernel<BlockTridiagonalPotrf, Host, T>::launch(problem, device, {});
    const detail::SelectedInverse<T> inverse = {{problem, {problem.blocks, false}}, problem.both_triangles};
    const Matrix<T> g(detail::aligned_in<T, sizeof(T)>(scratch.data()), problem.order());
    for (std::int64_t system = 0; system < problem.count(); ++system) {
      for (int node = problem.blocks; node >= 1 && !problem.has_failed(system); --node) {
        const Batch<T> l = problem.d.slice(problem.item(system, node), 1);
        if (node < problem.blocks) {
          const Batch<T> coupling = problem.e.slice(problem.item(system, node) - system, 1);
          Kernel<Trsm, Host, T>::launch(detail::division_of_couplings(l, coupling, problem), device, {});
        }
        int status = 0;
        const Inverse wanted = detail::inverse_of_product(problem.both_triangles);
        Kernel<Potri, Host, T>::launch({l, &status, nullptr, wanted}, device, {});
        if (node < problem.blocks) pass_back(inverse, system, node, g);
      }
    }
  }

 private:
  static void pass_back(const detail::SelectedInverse<T>& inverse, std::int64_t system, int node, Matrix<T> g) {
    const int n = inverse.problem.order();
    const auto for_each_element = [&](auto visit) {
      for (int col = 0; col < n; ++col) {
        for (int row = 0; row < n; ++row) visit(row, col);
      }
    };
    const Matrix<T> below = inverse.problem.below(system, node);
    const detail::StoredBlock<T> next = inverse.known(system, node, detail::Toward::later, detail::Toward::later);
    for_each_element([&](int row, int col) { g(row, col) = below(row, col); });
    for_each_element([&](int row, int col) {
      below(row, col) =
          -detail::pairwise_sum(0, n, [&](std::int64_t k) { return next(row, static_cast<int>(k)) * g(k, col); });
    });
    for_each_element([&](int row, int col) {
      if (row < col) return;
      const T sum =
          detail::pairwise_sum(0, n, [&](std::int64_t k) { return detail::conjugate(g(k, row)) * below(k, col); });
      inverse.add_to_diagonal(system, node, row, col, -sum);
    });
  }
};

}  // namespace batchol
