// Promise 4 at the ends of the range: a solve whose answer is finite gives it.
#include <cmath>
#include <limits>
#include <vector>

#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

template <Scalar T>
using Limits = std::numeric_limits<Real<T>>;

/// x, or for complex scalars x (1 + i).
template <Scalar T>
T both_parts(Real<T> x) {
  if constexpr (ComplexScalar<T>) {
    return {x, x};
  } else {
    return x;
  }
}

/// Checks each element of every choice's solution of L X = B, to `tolerance` times the element itself.
template <Scalar T>
void check_trsm(const Matrices<T>& l, const Matrices<T>& b, const Matrices<T>& x, double tolerance) {
  Data<T> data(l, b.cols, Data<T>::without_factors);
  data.b = b;
  for_each_subject<T>([&](const Subject<T>& subject) {
    if (subject.name != Trsm::name) return;
    for (const Storages& storages : both_factor_triangles) {
      for_each_choice(subject, data, storages, [&](Trial<T>& trial) {
        const Dense found = dense(trial.result().b, 0);
        const Dense expected = dense(x, 0);
        int wrong = 0;
        for (std::size_t e = 0; e < found.elements.size(); ++e) {
          wrong +=
              std::abs(found.elements[e] - expected.elements[e]) <= tolerance * std::abs(expected.elements[e]) ? 0 : 1;
        }
        CHECK(wrong == 0);
      });
    }
  });
}

template <Scalar T, class Element>
Matrices<T> tabulated(int n, int cols, Element element) {
  Matrices<T> matrix({.n = n, .cols = cols});
  for (int e = 0; e < n * cols; ++e) matrix.elements[e] = element(e % n, e / n);
  return matrix;
}

const std::vector<Size> range_sizes = {{1, 1, 1}, {7, 1, 3}, {16, 1, 40}, {70, 1, 2}};

}  // namespace

TEST_CASE_TEMPLATE("subnormal and huge diagonals divide as they should", T, ALL_SCALARS) {
  for (const Real<T> entry :
       {Limits<T>::denorm_min(), Limits<T>::min() / 200, Limits<T>::max() / 1.9F, Limits<T>::max()}) {
    CAPTURE(entry);
    for (const auto [n, count, cols] : range_sizes) {
      check_trsm(tabulated<T>(n, n, [&](int i, int j) { return i == j ? both_parts<T>(entry) : 0; }),
                 tabulated<T>(n, cols, [&](int, int) { return both_parts<T>(entry); }),
                 tabulated<T>(n, cols, [](int, int) { return 1; }), 4 * roundoff<T>);
    }
  }
}

TEST_CASE_TEMPLATE("the largest numbers pass through, as unknowns and as coefficients", T, ALL_SCALARS) {
  const T largest = both_parts<T>(Limits<T>::max());
  for (const auto [n, count, cols] : range_sizes) {
    const auto b = tabulated<T>(n, cols, [&](int i, int j) { return i == 0 && j == 0 ? largest : 1; });
    check_trsm(tabulated<T>(n, n, [](int i, int j) { return i == j ? 1 : 0; }), b, b, 4 * roundoff<T>);

    // The first unknown is 0. Its coefficients would overflow if they were divided by the diagonal.
    const auto unknown = [](int i, int) { return i == 0 ? 0 : 2; };
    check_trsm(tabulated<T>(n, n, [&](int i, int j) { return i == j ? 0.5F : largest * T(j == 0 ? 1 : 0); }),
               tabulated<T>(n, cols, [&](int i, int j) { return unknown(i, j) / 2; }), tabulated<T>(n, cols, unknown),
               0);
  }
}

TEST_CASE_TEMPLATE("subnormal coefficients and unknowns keep all their bits", T, ALL_SCALARS) {
  // Whole multiples of the least number, whose sums are exact.
  const Real<T> least = Limits<T>::denorm_min();
  const auto coefficient = [](int i, int j) {
    return i == j ? 8192 : static_cast<int>(j < i) * (1 + (7 * i + 3 * j) % 5);
  };
  const auto unknown = [](int i, int j) { return 1 + (i + j) % 9; };
  for (const auto [n, count, cols] : range_sizes) {
    const auto b = tabulated<T>(n, cols, [&](int i, int j) {
      int sum = 0;
      for (int k = 0; k <= i; ++k) sum += coefficient(i, k) * unknown(k, j);
      return static_cast<Real<T>>(sum) * least;
    });
    for (const bool small_triangle : {true, false}) {
      CAPTURE(small_triangle);
      check_trsm(tabulated<T>(n, n,
                              [&](int i, int j) {
                                return static_cast<Real<T>>(coefficient(i, j)) * (small_triangle ? least : 1);
                              }),
                 b,
                 tabulated<T>(
                     n, cols,
                     [&](int i, int j) { return static_cast<Real<T>>(unknown(i, j)) * (small_triangle ? 1 : least); }),
                 0);
    }
  }
}

TEST_CASE_TEMPLATE("subnormal inverses of huge diagonals are not 0", T, ALL_SCALARS) {
  const T huge = both_parts<T>(Limits<T>::max() / 1.9F);
  for (const int n : {1, 40}) {
    for_each_inverse(true, tabulated<T>(n, n, [&](int i, int j) { return i == j ? huge : 0; }), {Storage{}},
                     [&](auto, const auto& result) {
                       const Dense::Value product = dense(result.l, 0)(n - 1, n - 1) *
                                                    Dense::Value(cuda::std::real(huge), cuda::std::imag(huge));
                       CHECK(std::abs(product - 1.0L) < 16 * roundoff<T>);
                     });
  }
}
