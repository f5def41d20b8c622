// potrf_update in plain C++, on host memory.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <batchol/numerics/rotation.hpp>
#include <batchol/ops/potrf_update/spec.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol {

template <Scalar T>
struct Kernel<PotrfUpdate, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const detail::UpdateProblem<T>& problem, const Device& /*device*/,
                     std::span<std::byte> /*scratch*/) {
    for (std::int64_t item = 0; item < problem.count(); ++item) {
      const int n = problem.order(item);
      const Matrix<T> l = problem.l[item];
      for (int j = 0; j < n; ++j) {
        const detail::Polar<T> diagonal(l(j, j));
        l(j, j) = diagonal.size;
        for (int i = j + 1; i < n && diagonal.turn != T(1); ++i)
          l(i, j) = detail::plain_product(l(i, j), diagonal.turn);
      }
      for (std::int64_t col = 0; col < problem.x.cols() && n > 0; ++col) {
        std::vector<T> x(n);
        for (int i = 0; i < n; ++i) x[i] = problem.maybe_conj(problem.x[item](i, col));
        for (int j = 0; j < n; ++j) {
          Real<T> diagonal = detail::real_part(l(j, j));
          const auto rotation = detail::Rotation<T>::of(diagonal, x[j], problem.downdate, root);
          l(j, j) = diagonal;
          for (int i = j + 1; i < n; ++i) rotation.apply(l(i, j), x[i], problem.downdate);
        }
      }
      int good = 0;
      while (good < n && detail::is_good_diagonal(detail::real_part(l(good, good)))) ++good;
      problem.info[item] = n < 0 ? -1 : (good + 1) % (n + 1);
    }
  }

 private:
  struct Roots {
    Real<T> root, inverse_root;
  };

  static Roots root(Real<T> square) {
    const Real<T> value =
        detail::is_good_diagonal(square) ? std::sqrt(square) : std::numeric_limits<Real<T>>::quiet_NaN();
    return {value, 1 / value};
  }
};

}  // namespace batchol
