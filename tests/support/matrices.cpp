#include "support/matrices.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <random>

#include "common/scalars.hpp"
#include "timing/covariance.hpp"

namespace batchol::test {
namespace {

using Wide = std::complex<long double>;

/// A dense column-major matrix in higher precision, with both triangles.
struct WideMatrix {
  int n;
  std::vector<Wide> elements = std::vector<Wide>(std::size_t{1} * n * n);

  Wide& operator()(int row, int col) { return elements[std::size_t{1} * col * n + row]; }
};

/// Eigenvalues from 1 down to 1 / `condition`, falling geometrically.
WideMatrix spectrum(int n, long double condition) {
  WideMatrix a{n};
  for (int k = 0; k < n; ++k) a(k, k) = std::pow(condition, -k / std::max(n - 1.0L, 1.0L));
  return a;
}

/// Applies a random reflection to each trailing block, from both sides, which makes the eigenvectors random.
WideMatrix rotated(WideMatrix a, bool is_complex) {
  const int n = a.n;
  std::mt19937 random(n);
  std::normal_distribution<double> normal;
  std::vector<Wide> v(n);
  std::vector<Wide> w(n);
  for (int first = n - 2; first >= 0; --first) {
    long double length = 0;
    for (int i = first; i < n; ++i) {
      const double real = normal(random);
      v[i] = {real, is_complex ? normal(random) : 0};
      length += std::norm(v[i]);
    }
    // With H = I - t v v^H and w = t A v - (t^2 v^H A v / 2) v, H A H is A - v w^H - w v^H.
    const long double t = 2 / length;
    long double curvature = 0;
    for (int i = first; i < n; ++i) {
      w[i] = 0;
      for (int j = first; j < n; ++j) w[i] += t * std::conj(a(j, i)) * v[j];
      curvature += (std::conj(v[i]) * w[i]).real();
    }
    for (int i = first; i < n; ++i) w[i] -= t * curvature / 2 * v[i];
    for (int j = first; j < n; ++j) {
      for (int i = first; i < n; ++i) a(i, j) -= v[i] * std::conj(w[j]) + w[i] * std::conj(v[j]);
    }
  }
  return a;
}

template <Scalar T>
void round_into(Matrices<T>& batch, int item, WideMatrix a, int exponent = 0) {
  // None is subnormal, so that kernels built with --use_fast_math see the same matrix as the host.
  const auto rounded = [&](long double x) {
    const auto entry = static_cast<Real<T>>(std::ldexp(x, exponent));
    return std::fpclassify(entry) == FP_SUBNORMAL ? 0 : entry;
  };
  for (int j = 0; j < a.n; ++j) {
    for (int i = j; i < a.n; ++i) {
      batch(item, i, j) = rounded(a(i, j).real());
      if constexpr (ComplexScalar<T>) {
        batch(item, i, j).imag(i == j ? std::numeric_limits<Real<T>>::max() : rounded(a(i, j).imag()));
      }
    }
  }
}

}  // namespace

template <Scalar T>
Matrices<T> spd_batch(Size size) {
  Matrices<T> batch(size);
  for (int item = 0; item < size.count; ++item) {
    for (int j = 0; j < size.n; ++j) {
      for (int i = j; i < size.n; ++i) batch(item, i, j) = tools::covariance<T>(size.n, item, i, j);
    }
  }
  return batch;
}

std::vector<int> lapack_info(int n) {
  if (n == 0) return std::vector<int>(9);
  return {0, 0, 1, n, n / 2 + 1, 0, 0, 0, 0};
}

template <Scalar T>
Matrices<T> lapack_batch(int n) {
  const long double worst_condition = 0.1L / std::numeric_limits<Real<T>>::epsilon();
  const int extreme = sizeof(Real<T>) == 4 ? 105 : 972;
  const WideMatrix dense = rotated(spectrum(n, 2), ComplexScalar<T>);

  Matrices<T> batch({.n = n, .count = 9});
  round_into(batch, 0, spectrum(n, 2));
  for (int item = 1; item <= 4; ++item) {
    WideMatrix a = dense;
    if (const int zeroed = lapack_info(n)[item] - 1; zeroed >= 0) {
      for (int k = 0; k < n; ++k) a(zeroed, k) = a(k, zeroed) = 0;
    }
    round_into(batch, item, a);
  }
  round_into(batch, 5, rotated(spectrum(n, std::sqrt(worst_condition)), ComplexScalar<T>));
  round_into(batch, 6, rotated(spectrum(n, worst_condition), ComplexScalar<T>));
  round_into(batch, 7, dense, -extreme);
  round_into(batch, 8, dense, extreme);
  return batch;
}

template <Scalar T>
Matrices<T> structured_batch(int n) {
  const double roundoff = std::numeric_limits<Real<T>>::epsilon() / 2;
  const auto constant_plus = [](double diagonal) {
    return [=](double i, double j) { return 1.3 + (i == j ? diagonal : 0); };
  };
  constexpr double between_tf32 = (1 + 4090 * 0x1p-23) * (1 + 4090 * 0x1p-23);  // its root is the worst to split
  // They take indices from 1, with i >= j.
  const std::vector<std::function<double(double, double)>> families = {
      [](double /*i*/, double j) { return 0.1 * j; },
      [=](double /*i*/, double j) { return j / n; },
      [](double /*i*/, double j) { return std::numbers::pi * j; },
      [=](double i, double j) { return j * (n + 1 - i) / (n + 1); },
      [](double i, double j) { return j / i; },
      constant_plus(1),
      constant_plus(8 * roundoff * (n + 200)),  // whose later terms are about a roundoff of the first
      [](double i, double j) { return std::pow(0.995, i - j); },
      [=](double i, double j) { return 0.7 * j * std::pow(1e-6, (i + j) / n); },
      [](double i, double j) { return 0.3 * j + (i == j ? 300 : 0); },
      [](double /*i*/, double j) { return between_tf32 * j; },
      [](double i, double j) { return between_tf32 + (i == j ? 0.01 : 0); }};

  Matrices<T> batch({.n = n, .count = static_cast<int>(families.size())});
  for (int item = 0; item < batch.count; ++item) {
    for (int j = 0; j < n; ++j) {
      for (int i = j; i < n; ++i) {
        batch(item, i, j) = static_cast<Real<T>>(families[item](i + 1, j + 1));
        if constexpr (ComplexScalar<T>) {
          for (int turn = 0; turn < (i - j) % 4; ++turn) batch(item, i, j) *= T(0, 1);  // which rounds nothing
        }
      }
    }
  }
  return batch;
}

template <Scalar T>
tools::BackwardError error_of(const Matrices<T>& a, const Matrices<T>& l, int item, int order) {
  return tools::backward_error(a[item], l[item], order);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define BATCHOL_INSTANTIATE_MATRICES(T)          \
  template Matrices<T> spd_batch<T>(Size);       \
  template Matrices<T> lapack_batch<T>(int);     \
  template Matrices<T> structured_batch<T>(int); \
  template tools::BackwardError error_of(const Matrices<T>&, const Matrices<T>&, int, int)
// NOLINTEND(bugprone-macro-parentheses)

BATCHOL_INSTANTIATE_MATRICES(float);
BATCHOL_INSTANTIATE_MATRICES(double);
BATCHOL_INSTANTIATE_MATRICES(tools::Complex32);
BATCHOL_INSTANTIATE_MATRICES(tools::Complex64);

}  // namespace batchol::test
