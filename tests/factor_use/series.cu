// The factor and the solve of series that are too long to be checked as dense matrices.
#include <algorithm>
#include <cmath>
#include <vector>

#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

/// One system's blocks.
template <Scalar T>
struct Series {
  Series(int n, int blocks, int nrhs = 1)
      : d({.n = n, .count = blocks}),
        e({.n = n, .count = blocks - 1}),
        b(noise_batch<T>({.n = n, .count = blocks, .cols = nrhs})) {}

  /// An element of the lower triangle, within the blocks.
  Dense::Value operator()(int row, int col) const {
    const T element = (row / d.n == col / d.n ? d : e)[col / d.n](row % d.n, col % d.n);
    return {cuda::std::real(element), cuda::std::imag(element)};
  }
  [[nodiscard]] int rows() const { return d.n * d.count; }
  [[nodiscard]] int first_col(int row) const { return std::max(row / d.n - 1, 0) * d.n; }

  Matrices<T> d, e, b;
  int info = 0;
};

/// The factor, and unless that fails the solution, by scans.
template <Scalar T>
Series<T> scanned(Series<T> series, Uplo uplo = Uplo::lower) {
  Stored d(series.d, {.uplo = uplo});
  Stored e(series.e, {.uplo = uplo, .padding = 1, .whole = true});
  Stored b(series.b, {.layout = Layout::row_major, .whole = true});
  const Options options = {.uplo = uplo, .choice = Scan::name};
  block_tridiagonal_potrf(d.view(), e.view(), series.d.count, d.info(), options);
  series.info = d.result().info[0];
  if (series.info == 0) block_tridiagonal_potrs(d.view(), e.view(), b.view(), series.d.count, options);
  series.d = d.result().l;
  series.e = e.result().l;
  series.b = b.result().l;
  return series;
}

/// The largest error of L L^H in its first `rows`, in roundoffs of the diagonal entries beside it.
template <Scalar T>
double worst_element(const Series<T>& a, const Series<T>& l, int rows) {
  double worst = 0;
  for (int row = 0; row < rows; ++row) {
    for (int col = a.first_col(row); col <= row; ++col) {
      Dense::Value error = a(row, col);
      for (int k = a.first_col(row); k <= col; ++k) error -= l(row, k) * std::conj(l(col, k));
      worst =
          tools::worse(worst, static_cast<double>(std::abs(error) / std::abs(std::sqrt(a(row, row) * a(col, col)))));
    }
  }
  return worst / roundoff<T>;
}

/// The largest residual of any equation, in roundoffs of its own terms.
template <Scalar T>
double worst_equation(const Series<T>& a, const Matrices<T>& x) {
  double worst = 0;
  const auto at = [](const Matrices<T>& vectors, int row, int col) {
    const T element = vectors[row / vectors.n](row % vectors.n, col);
    return Dense::Value(cuda::std::real(element), cuda::std::imag(element));
  };
  for (int e = 0; e < a.rows() * x.cols; ++e) {
    const int row = e % a.rows();
    Dense::Value residual = at(a.b, row, e / a.rows());
    long double terms = std::abs(residual);
    for (int k = a.first_col(row); k < std::min((row / x.n + 2) * x.n, a.rows()); ++k) {
      residual -= (k <= row ? a(row, k) : std::conj(a(k, row))) * at(x, k, e / a.rows());
      terms += std::abs(std::sqrt(a(row, row) * a(k, k)) * at(x, k, e / a.rows()));
    }
    worst = tools::worse(worst, static_cast<double>(std::abs(residual) / terms));
  }
  return worst / roundoff<T>;
}

/// The precision of a position and its velocity, which wanders. The position is observed with the precision `weight`,
/// so the less that is, the further a state's influence reaches. A complex series turns by a quarter at each step.
template <Scalar T>
Series<T> track(int blocks, Real<T> weight, int nrhs = 1) {
  Series<T> series(2, blocks, nrhs);
  T turn = 1;
  if constexpr (ComplexScalar<T>) turn = {0, 1};
  for (int node = 0; node < blocks; ++node) {
    series.d(node, 0, 0) = 24 + weight * (2 + tools::noise(node));
    series.d(node, 1, 1) = 8;
    if (node + 1 == blocks) break;
    for (int k = 0; k < 4; ++k) series.e(node, k % 2, k / 2) = turn * std::array<Real<T>, 4>{-12, 6, -6, 2}[k];
  }
  return series;
}

template <Scalar T>
Series<T> scalar_series(int blocks, T first, T middle, T last, T beside) {
  Series<T> series(1, blocks);
  std::ranges::fill(series.d.elements, middle);
  std::ranges::fill(series.e.elements, beside);
  series.d.elements.front() = first;
  series.d.elements.back() = last;
  return series;
}

}  // namespace

TEST_CASE_TEMPLATE("a scan's factor and solution have small errors in every row, however ill-conditioned the series", T,
                   ALL_SCALARS) {
  const int simulated = is_slow<T> ? 70 : 523;
  for (const int blocks : {9, 65, on_gpu ? 200'000 : simulated}) {
    for (const Real<T> weight : {Real<T>{1}, Real<T>(1000 * roundoff<T>)}) {
      INFO("blocks = ", blocks, ", weight = ", weight);
      const Series<T> a = track<T>(blocks, weight, blocks == 9 ? 11 : 1);
      const Series<T> found = scanned(a, weight == 1 ? Uplo::upper : Uplo::lower);
      REQUIRE(found.info == 0);
      CHECK(worst_element(a, found, a.rows()) < 3);
      CHECK(worst_equation(a, found.b) < 4);
    }
  }
}

TEST_CASE_TEMPLATE("a series that is too ill-conditioned for a scan is walked", T, float, double) {
  // L has 1 on its diagonal and -3 below it, so an error grows at each step.
  constexpr int blocks = 150;
  const Series<T> a = scalar_series<T>(blocks, 1, 10, 10, -3);
  const Series<T> found = scanned(a);
  CHECK(worst_element(a, found, found.info == 0 ? blocks : found.info - 1) < 3);

  // A walk solves this with no rounding at all.
  Stored d(scalar_series<T>(blocks, 1, 1, 1, 0).d, {});
  Stored e(a.e, {});
  Stored b(scalar_series<T>(blocks, -2, 4, 7, 0).d, {});
  block_tridiagonal_potrs(d.view(), e.view(), b.view(), blocks, {.choice = Scan::name});
  CHECK(b.result().l.elements == std::vector<T>(blocks, 1));
}

TEST_CASE_TEMPLATE("a scan reports the first bad pivot, and leaves a factor before it", T, float, tools::Complex64) {
  constexpr int blocks = 83;
  for (const int row : {0, 15, 16, 129, 2 * blocks - 1}) {
    CAPTURE(row);
    Series<T> a = track<T>(blocks, 1);
    a.d(blocks - 1, 1, 1) = not_a_number<T>;
    a.d(row / 2, row % 2, row % 2) = -1;
    const Series<T> found = scanned(a);
    CHECK(found.info == row + 1);
    CHECK(std::isnan(found(row, row).real()));
    CHECK(worst_element(a, found, row) < 3);
  }
  // A random walk that is never observed has a singular precision.
  for (const int length : {50, 75, 100}) CHECK(scanned(scalar_series<T>(length, 3, 6, 3, -3)).info == length);
}
