// least_squares, for the tools and the tests.
#pragma once

#include <cstdint>
#include <tuple>

#include <batchol/least_squares.cuh>
#include <batchol/ops/least_squares/grid.hpp>

#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::LeastSquares);

namespace batchol::tools {

struct LeastSquaresRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(LeastSquares, least_squares)
  using Grid = detail::FitGrid;
  static constexpr Signature signature = {.b = Use::read, .info = true, .x = Use::read, .w = Use::written};
  static constexpr double ridge = 0.5;

  static LeastSquaresOptions options(LeastSquaresOptions common) {
    common.ridge = ridge;
    return common;
  }

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.x, x.b, x.w, x.info);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.is_small([&](std::int64_t item) {
      const Probed<T> x(in.x, item);
      const Probed<T> y(in.b, item);
      const Probed<T> w(out.w, item);
      const Vector signs = random_signs(in.b.cols());
      const Vector fitted = w * signs;
      const Vector residual = x.adjoint_times(x * fitted - y * signs) + fitted * Vector::value_type(ridge);
      return ratio_of<T>(residual, (x.norm() * x.norm() + ridge) * w.norm() + x.norm() * y.norm(), in.x.rows());
    });
  }
};

}  // namespace batchol::tools
