// The declarations of gaussian_logpdf and its gradient.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <batchol/ops/gaussian_logpdf/problem.hpp>
#include <batchol/ops/mahalanobis/spec.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The options of `gaussian_logpdf` and `gaussian_logpdf_backward`.
struct GaussianOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  /// The matrices are the Cholesky factors of the covariances.
  bool factored = false;
};

namespace detail {

/// What the two specs share.
struct GaussianSpec {
  static constexpr auto keys = Trsm::keys;
  static constexpr std::array last_resort = {Tiny::name, WarpTasks::name, Composed::name};

  template <Scalar T>
  static constexpr Cell cell(const Gaussians<T>& problem) {
    return {storage_of(problem.x), problem.x.rows(), problem.x.cols(), problem.x.count()};
  }

  template <Scalar T>
  static constexpr bool is_empty(const Gaussians<T>& problem) {
    return problem.a.rows() == 0 || problem.count() == 0;
  }

 protected:
  template <Scalar T>
  static Gaussians<T> gaussians(std::string_view name, const Batch<const T>& a, const Batch<const T>& x,
                                const GaussianOptions& options) {
    Checks(name).solvable("a", a, "x", x);
    check_result_count(name, x);
    return {lower_view(a, options.uplo), x, options.factored, options.uplo == Uplo::upper, options.stream};
  }
};

}  // namespace detail

/// The logarithm of a normal density, as the first argument of `BATCHOL_INSTANTIATE` and `candidates`.
struct GaussianLogpdf : detail::GaussianSpec {
  static constexpr std::string_view name = "gaussian_logpdf";

  template <Scalar T>
  using Problem = detail::LogpdfProblem<T>;

  template <Element E, Scalar T = std::remove_const_t<E>>
  static detail::Request<GaussianLogpdf, T> check(Batch<E> a, detail::Input<E> x, detail::RealOutputFor<E> out,
                                                  Pointer<int> info, const GaussianOptions& options) {
    return {
        {gaussians<T>(name, a, x, options), out, info.get()},
        {{{"a", detail::Input<E>(a)}, {"x", x}, {"out", out, x.count() * x.cols()}, {"info", info.get(), a.count()}}}};
  }

  /// A factor, and a copy of an item of points.
  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& problem) {
    return sizeof(T) * (problem.x.rows() * (problem.x.rows() + problem.x.cols()) + 2);
  }
};

/// Its gradients, as the same.
struct GaussianLogpdfBackward : detail::GaussianSpec {
  static constexpr std::string_view name = "gaussian_logpdf_backward";

  template <Scalar T>
  using Problem = detail::LogpdfBackwardProblem<T>;

  template <Scalar T>
  static detail::Request<GaussianLogpdfBackward, T> check(detail::Input<T> a, detail::Input<T> x,
                                                          RealInput<Real<T>> out_bar, Batch<T> a_bar, Batch<T> x_bar,
                                                          const GaussianOptions& options) {
    constexpr detail::Checks check(name);
    const detail::Gaussians<T> given = gaussians<T>(name, a, x, options);
    check.solvable("a", a, "a_bar", a_bar);
    check.square("a_bar", a_bar);
    check.extent("a_bar", a_bar.count(), "items", a.count(), "as a has");
    check.solvable("a", a, "x_bar", x_bar);
    check.extent("x_bar", x_bar.cols(), "cols", x.cols(), "as x has");
    check.extent("x_bar", x_bar.count(), "items", x.count(), "as x has");
    check.numbered_alike("x", x, "x_bar", x_bar);
    check.writable("a_bar", a_bar);
    check.writable("x_bar", x_bar);
    return {{given, out_bar, detail::lower_view(a_bar, options.uplo), x_bar},
            {{{"a", a}, {"x", x}, {"out_bar", out_bar, x.count() * x.cols()}, {"a_bar", a_bar}, {"x_bar", x_bar}}}};
  }

  /// At least two copies of a covariance's points, and the parts of their sum.
  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& problem) {
    return sizeof(T) * (3 * problem.x.rows() + 1) * problem.points();
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
