// How far L L^H is from A, worked out on the host in higher precision.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include <batchol/core/batch.hpp>

namespace batchol::tools {

/// In units of the roundoff e, which is half the machine epsilon.
struct BackwardError {
  /// |L L^H - A|_F / (|A|_F e)
  double frobenius;
  /// LAPACK's ratio: |L L^H - A|_1 / (n |A|_1 e)
  double lapack;
};

/// Reads the lower triangles of the leading `n` x `n` blocks, and of A's diagonal only the real parts.
template <Scalar T>
BackwardError backward_error(Matrix<const T> a, Matrix<const T> l, std::int64_t n) {
  using Wide = std::conditional_t<sizeof(Real<T>) == 4, double, long double>;
  const auto imaginary = [](T x) -> Wide { return cuda::std::imag(x); };
  std::vector<T> rows(static_cast<std::size_t>(n * n));
  std::vector<Wide> residual_sums(n);
  std::vector<Wide> input_sums(n);
  Wide residual_squares = 0;
  Wide input_squares = 0;

  for (std::int64_t i = 0; i < n; ++i) {
    for (std::int64_t j = 0; j <= i; ++j) {
      rows[i * n + j] = l(i, j);
      Wide real = detail::real_part(a(i, j));
      Wide imag = i == j ? 0 : imaginary(a(i, j));
      const Wide input = std::hypot(real, imag);
      for (std::int64_t k = 0; k <= j; ++k) {
        const T x = rows[i * n + k];
        const T y = rows[j * n + k];
        real -= Wide{detail::real_part(x)} * detail::real_part(y);
        if constexpr (ComplexScalar<T>) {
          real -= Wide{x.imag()} * y.imag();
          imag -= Wide{x.imag()} * y.real() - Wide{x.real()} * y.imag();
        }
      }
      const Wide residual = std::hypot(real, imag);
      const auto add = [&](std::int64_t col) {
        residual_sums[col] += residual;
        input_sums[col] += input;
        residual_squares += residual * residual;
        input_squares += input * input;
      };
      add(j);
      if (i != j) add(i);
    }
  }
  if (residual_squares == 0) return {0, 0};
  const Wide roundoff = std::numeric_limits<Real<T>>::epsilon() / 2;
  const auto frobenius = static_cast<double>(std::sqrt(residual_squares / input_squares) / roundoff);
  if (std::isnan(frobenius)) return {frobenius, frobenius};  // which a maximum might pass over
  return {frobenius,
          static_cast<double>(std::ranges::max(residual_sums) / std::ranges::max(input_sums) / n / roundoff)};
}

}  // namespace batchol::tools
