// Answers a recipe's questions on the host, in extended precision and by LAPACK's ratios.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "ops/recipe.cuh"
#include "support/dense.hpp"
#include "support/testing.hpp"

namespace batchol::test {

/// It looks at one item, of packed column-major batches that hold lower triangles. A wrong answer fails the test.
template <Scalar T>
struct HostJudge {
  int item;
  /// The real results for each item.
  int columns;

  bool factors(Batch<const T> a, Batch<const T> l, const double* shifts = nullptr) const {
    const int n = static_cast<int>(a.rows());
    const int own = a.count() == 1 ? 0 : item;
    Matrices<T> shifted({.n = n});
    Matrices<T> factor({.n = n});
    std::copy_n(a[own].data(), n * n, shifted.elements.begin());
    std::copy_n(l[own].data(), n * n, factor.elements.begin());
    bool diagonal_is_positive = true;
    for (int k = 0; k < n; ++k) {
      if (shifts != nullptr) shifted(0, k, k) += static_cast<Real<T>>(shifts[own]);
      diagonal_is_positive &= cuda::std::real(factor(0, k, k)) > 0 && cuda::std::imag(factor(0, k, k)) == 0;
    }
    CHECK(diagonal_is_positive);
    return is_small(error_of(shifted, factor, 0, n).lapack);
  }

  [[nodiscard]] bool solves(tools::Term<T> m, tools::Term<T> x, tools::Term<T> b) const {
    return is_small(solve_error(matrix(m), matrix(x), matrix(b)) / roundoff<T>);
  }

  [[nodiscard]] bool inverts(tools::Term<T> m, tools::Term<T> x) const {
    bool diagonal_is_real = true;
    for (int k = 0; k < x.stored.rows(); ++k) {
      const bool may_be_complex = m.form == tools::Form::lower && cuda::std::imag(m.stored[item](k, k)) != 0;
      diagonal_is_real &= may_be_complex || cuda::std::imag(x.stored[item](k, k)) == 0;
    }
    CHECK(diagonal_is_real);
    return is_small(inverse_error(matrix(m), matrix(x)) / roundoff<T>);
  }

  template <std::invocable<std::int64_t> Ratio>
  [[nodiscard]] bool is_small(Ratio ratio) const {
    return is_small(ratio(item));
  }

  /// The tolerance is relative, but to no less than 1.
  template <class Expected>
  bool expects(const double* reals, double tolerance, Expected expected) const {
    for (int col = 0; col < columns; ++col) {
      CHECK(reals[item * columns + col] ==
            doctest::Approx(static_cast<double>(expected(item, col))).epsilon(tolerance));
    }
    return true;
  }

 private:
  static bool is_small(double ratio) {
    CHECK(ratio < 30);
    return ratio < 30;
  }

  [[nodiscard]] Dense matrix(tools::Term<T> term) const {
    const Batch<const T>& stored = term.stored;
    Dense whole = dense(stored[stored.count() == 1 ? 0 : item].data(), static_cast<int>(stored.rows()),
                        static_cast<int>(stored.cols()));
    if (term.form == tools::Form::whole) return whole;
    return term.form == tools::Form::lower ? whole.lower() : whole.hermitian();
  }
};

}  // namespace batchol::test
