// gaussian_logpdf and its gradient, for the tools and the tests.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <tuple>
#include <vector>

#include <batchol/gaussian_logpdf.cuh>
#include <batchol/gaussian_logpdf_backward.cuh>

#include "ops/mahalanobis.cuh"
#include "ops/potrf.cuh"
#include "ops/potri.cuh"
#include "ops/potrs.cuh"
#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::GaussianLogpdf);
BATCHOL_SHARE_KERNELS(batchol::GaussianLogpdfBackward);

namespace batchol::tools {

/// The calls take A, or if `Factored` L.
template <bool Factored>
struct GivenGaussians {
  static constexpr Use a = Factored ? Use::none : Use::read;
  static constexpr Use l = Factored ? Use::read : Use::none;

  static GaussianOptions options(const Options& common) {
    GaussianOptions all = common;
    all.factored = Factored;
    return all;
  }
};

template <bool Factored, class Given = GivenGaussians<Factored>>
struct LogpdfRecipe : Given {
  BATCHOL_RECIPE_FOR(GaussianLogpdf, gaussian_logpdf)
  static constexpr Signature signature = {
      .a = Given::a, .l = Given::l, .b = Use::read, .info = true, .reals = Reals::per_column};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(Factored ? x.l : x.a, x.b, x.reals, x.info);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.is_small([&](std::int64_t item) {
      const Probed<T> l(in.l, in.l.count() == 1 ? 0 : item, Form::lower);
      const long double offset =
          l.logdet() + in.l.rows() * std::log(std::numbers::pi_v<long double> * (RealScalar<T> ? 2 : 1));
      const long double condition = Factored ? std::sqrt(l.condition()) : l.condition();
      double worst = 0;
      for (std::int64_t col = 0; col < in.b.cols(); ++col) {
        const long double distance = std::pow(length(l.substituted(Probed<T>(in.b, item).column(col))), 2);
        const long double error = out.reals[item * in.b.cols() + col] / detail::Normal<T>::exponent + distance + offset;
        worst = worse(worst, ratio_of<T>({error}, condition * (1 + distance) + std::abs(offset), 1));
      }
      return worst;
    });
  }
};

template <bool Factored, class Given = GivenGaussians<Factored>>
struct LogpdfBackwardRecipe : Given {
  BATCHOL_RECIPE_FOR(GaussianLogpdfBackward, gaussian_logpdf_backward)
  static constexpr Signature signature = {.a = Given::a,
                                          .l = Given::l,
                                          .b = Use::read,
                                          .reals = Reals::per_column,
                                          .x = Use::written,
                                          .w = Use::written,
                                          .weighted = true};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(Factored ? x.l : x.a, x.b, x.reals, x.x, x.w);
  }

  /// The points' gradients must solve A z = x, and then give that of the matrix.
  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.is_small([&](std::int64_t item) {
      const std::int64_t n = in.l.rows();
      const Probed<T> a(in.a, item, Form::hermitian);
      const Probed<T> l(in.l, item, Form::lower);
      const Probed<T> x(in.b, item);
      const Probed<T> a_bar(out.x, item);
      const Probed<T> x_bar(out.w, item);
      const Vector signs = random_signs(n);
      const long double size = Factored ? l.norm() * l.norm() : a.norm();
      double worst = 0;
      long double total = 0;
      long double magnitude = 0;
      std::vector<Vector> solved;
      for (std::int64_t col = 0; col < in.b.cols(); ++col) {
        const Vector& z = solved.emplace_back(x_bar.column(col) / Wide(-2 * weight<T>(col)));
        const Vector product = Factored ? l * l.adjoint_times(z) : a * z;
        worst = worse(worst, ratio_of<T>(product - x.column(col), size * length(z), n));
        total += weight<T>(col);
        magnitude += std::abs(weight<T>(col)) * length(z) * length(z);
      }
      // For a covariance near an end of the range, that of the matrix lies beyond it.
      using Limits = std::numeric_limits<Real<T>>;
      const long double largest = magnitude * (Factored ? l.norm() : 1);
      if (largest > Limits::max() * Limits::epsilon()) return worst;
      const long double least = Limits::min() / Limits::epsilon();
      // The sum of w z z^H, times a vector.
      const auto outer_times = [&](const Vector& vector) {
        Vector sum(n);
        for (std::int64_t col = 0; col < in.b.cols(); ++col)
          sum += solved[col] * (weight<T>(col) * dot(solved[col], vector));
        return sum;
      };
      if constexpr (!Factored) {
        if (length(a_bar * signs - a_bar.adjoint_times(signs)) != 0) return std::numeric_limits<double>::infinity();
        const Vector residual = a * (outer_times(signs) - a_bar * signs) - Wide(total) * signs;
        return worse(worst, ratio_of<T>(residual, size * (a_bar.norm() + largest + least), n));
      } else {
        for (std::int64_t col = 0; col < n; col += n / 8 + 1) {
          Vector half = outer_times(l.column(col));
          half[std::slice(0, col, 1)] = 0;
          half[col] -= total / std::conj(l(col, col));
          const long double scale = largest + least + std::abs(total / l(col, col));
          worst = worse(worst, ratio_of<T>(half + half - a_bar.column(col), scale, n));
        }
        return worst;
      }
    });
  }

 private:
  using Wide = Vector::value_type;

  template <Scalar T>
  static long double weight(std::int64_t col) {
    return detail::Normal<T>::exponent * weight_of(col);
  }
};

}  // namespace batchol::tools
