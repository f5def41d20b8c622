// The measure that the kernels are judged by must itself be right.
#include <cmath>

#include "support/matrices.hpp"
#include "support/testing.hpp"

using namespace batchol;
using namespace batchol::test;

TEST_CASE("the backward error of a known wrong factor") {
  const auto a = copies_of<float>({{4}, {2, 5}});
  CHECK(error_of(a, copies_of<float>({{2}, {1, 2}}), 0, 2).frobenius == 0);

  // L L^T - A is [[0, 2], [2, 3]].
  const auto error = error_of(a, copies_of<float>({{2}, {2, 2}}), 0, 2);
  CHECK(error.frobenius == doctest::Approx(std::sqrt(17.0) / 7 * 0x1p24));
  CHECK(error.lapack == doctest::Approx(5.0 / (2 * 7) * 0x1p24));
  CHECK(std::isnan(error_of(a, copies_of<float>({{2}, {1, not_a_number<float>}}), 0, 2).lapack));

  using T = tools::Complex64;
  const auto hermitian = copies_of<T>({{1}, {T(0, 2), 5}});
  CHECK(error_of(hermitian, copies_of<T>({{1}, {T(0, 2), 1}}), 0, 2).lapack == 0);
  CHECK(error_of(hermitian, copies_of<T>({{1}, {T(0, -2), 1}}), 0, 2).lapack > 1e15);
}
