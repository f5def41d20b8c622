// least_squares's declaration.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <batchol/checks/checks.hpp>
#include <batchol/core/options.hpp>
#include <batchol/core/real_input.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/select/families.hpp>
#include <batchol/select/keys.hpp>
#include <batchol/select/operation.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The options of `least_squares`.
struct LeastSquaresOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  /// What is added to the diagonal of X^H X.
  double ridge = 0;
};

namespace detail {

template <Scalar T>
struct LeastSquaresProblem {
  Batch<const T> x, y;
  Batch<T> w;
  int* info;
  cudaStream_t stream;
  double ridge;
  /// It may be null.
  RealInput<Real<T>> own_ridges = nullptr;
  std::size_t scratch_budget = 0;

  __host__ __device__ constexpr std::int64_t count() const { return w.count(); }

  /// One that is out of range is NaN, which fails the item.
  __host__ __device__ double ridge_of(std::int64_t item) const {
    const double own = own_ridges.data() != nullptr ? own_ridges[item] : 0;
    return own >= 0 && is_finite(own) ? ridge + own : quiet_nan;
  }

  [[nodiscard]] LeastSquaresProblem slice(std::int64_t first, std::int64_t items) const {
    return {x.slice(first, items),
            y.slice(first, items),
            w.slice(first, items),
            info + first,
            stream,
            ridge,
            own_ridges.data() != nullptr ? own_ridges.from(first) : own_ridges,
            scratch_budget};
  }
};

}  // namespace detail

/// Ridge regression, as the first argument of `BATCHOL_INSTANTIATE` and `candidates`.
struct LeastSquares {
  static constexpr std::string_view name = "least_squares";

  template <Scalar T>
  using Problem = detail::LeastSquaresProblem<T>;

  static constexpr std::array keys = {detail::order_key(2), detail::Key{.name = "rows", .weight = 2},
                                      detail::Key{.name = "nrhs"}, detail::batch_key};
  static constexpr std::array last_resort = {Tiny::name, Cta::name, Composed::name};

  template <Scalar T>
  static detail::Request<LeastSquares, T> check(detail::Input<T> x, detail::Input<T> y, Batch<T> w, Pointer<int> info,
                                                const LeastSquaresOptions& options) {
    constexpr detail::Checks check(name);
    if (x.rows() != y.rows())
      detail::reject(name, "x has ", x.rows(), " rows and y has ", y.rows(), " rows; expected as many");
    check.extent("w", w.rows(), "rows", x.cols(), "the cols of x");
    check.extent("w", w.cols(), "cols", y.cols(), "as y has");
    check.extent("x", x.count(), "items", w.count(), "as w has");
    check.extent("y", y.count(), "items", w.count(), "as w has");
    check.numbered_alike("x", x, "w", w);
    check.numbered_alike("y", y, "w", w);
    if (detail::is_mixed(x) || detail::is_mixed(y) || detail::is_mixed(w))
      detail::reject(name, "a view has mixed sizes; expected items of one shape, which rows of zeros can fill");
    if (!(options.ridge >= 0 && detail::is_finite(static_cast<Real<T>>(options.ridge))))
      detail::reject(name, "ridge is ", options.ridge, "; expected a finite number, 0 or more");
    check.writable("w", w);
    return {{x, y, w, info.get(), options.stream, options.ridge},
            {{{"x", x}, {"y", y}, {"w", w}, {"info", info.get(), w.count()}}}};
  }

  template <Scalar T>
  static detail::Request<LeastSquares, T> check(detail::Input<T> x, detail::Input<T> y, RealInput<Real<T>> ridges,
                                                Batch<T> w, Pointer<int> info, const LeastSquaresOptions& options) {
    detail::Request<LeastSquares, T> request = check(x, y, w, info, options);
    request.problem.own_ridges = ridges;
    request.operands.back() = {"ridges", ridges, w.count()};
    return request;
  }

  template <Scalar T>
  static constexpr detail::Cell cell(const Problem<T>& problem) {
    return {problem.w.rows(), std::max<std::int64_t>(problem.x.rows(), 1), std::max<std::int64_t>(problem.w.cols(), 1),
            problem.count()};
  }

  template <Scalar T>
  static constexpr bool is_empty(const Problem<T>& problem) {
    return problem.w.rows() == 0 || problem.count() == 0;
  }

  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& /*problem*/) {
    return 0;
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
