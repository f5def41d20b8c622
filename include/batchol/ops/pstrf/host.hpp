// pstrf in plain C++, on host memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

#include <batchol/host/vectors.hpp>
#include <batchol/ops/pstrf/spec.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol {

template <Scalar T>
struct Kernel<Pstrf, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const detail::PivotedProblem<T>& problem, const Device& /*device*/,
                     std::span<std::byte> /*scratch*/) {
    for (std::int64_t item = 0; item < problem.count(); ++item) {
      const int n = problem.a.order(item);
      const int rank = n < 0 ? -1 : factor(problem, problem.a[item], n, problem.pivots_of(item));
      problem.rank[item] = rank;
      for (int col = rank; rank >= 0 && col < n; ++col) {
        for (int row = col; row < n; ++row) problem.a[item](row, col) = 0;
      }
    }
  }

 private:
  static int factor(const detail::PivotedProblem<T>& problem, Matrix<T> a, int n, int* pivots) {
    std::iota(pivots, pivots + n, 0);
    Real<T> largest = 0;
    for (int i = 0; i < n; ++i) largest = std::fmax(largest, detail::real_part(a(i, i)));
    const detail::PivotScale<Real<T>> scale(n, largest, problem.tolerance);
    Real<T> floor = scale.floor();
    detail::HostVectors<T> rows(n, std::min(n, problem.max_rank));
    for (int j = 0; j < n; ++j) {
      const auto rest = [&](int row, int col) { return a(row, col) - rows.dot(row, col, j); };
      int best = j;
      Real<T> pivot = detail::as_candidate(detail::real_part(rest(j, j)), floor);
      for (int i = j + 1; i < n; ++i) {
        const Real<T> candidate = detail::as_candidate(detail::real_part(rest(i, i)), floor);
        if (candidate > pivot) best = i;
        if (candidate > pivot) pivot = candidate;
      }
      if (const int rank = problem.rank_at(j, n, pivot, scale); rank < n) return rank;
      floor = scale.floor_after(pivot);

      for (int k = 0; best != j && k < n; ++k) detail::swap_symmetric(a, j, best, k);
      std::swap(pivots[j], pivots[best]);
      rows.swap(j, best);
      a(j, j) = std::sqrt(pivot);
      for (int i = j + 1; i < n; ++i) {
        a(i, j) = rest(i, j) / std::sqrt(pivot);
        rows.set(i, j, a(i, j));
      }
    }
    return n;
  }
};

}  // namespace batchol
