// mahalanobis, for the tools and the tests.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <tuple>

#include <batchol/mahalanobis.cuh>
#include <batchol/ops/mahalanobis/grid.hpp>

#include "ops/recipe.cuh"
#include "ops/trsm.cuh"

BATCHOL_SHARE_KERNELS(batchol::Mahalanobis);

namespace batchol::tools {

struct MahalanobisRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(Mahalanobis, mahalanobis)
  using Grid = detail::MahalanobisGrid;
  static constexpr Signature signature = {.l = Use::read, .b = Use::read, .reals = Reals::per_column};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.l, x.b, x.reals);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    // The error of a substitution grows with the root of A's condition number, at most 0.1 / epsilon in the tests.
    const double tolerance = std::sqrt(std::numeric_limits<Real<T>>::epsilon());
    return judge.expects(out.reals, tolerance, [&](std::int64_t item, std::int64_t col) {
      const Probed<T> l(in.l, in.l.count() == 1 ? 0 : item, Form::lower);
      return std::pow(length(l.substituted(Probed<T>(in.b, item).column(col))), 2);
    });
  }
};

}  // namespace batchol::tools
