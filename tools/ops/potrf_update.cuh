// potrf_update, for the tools and the tests.
#pragma once

#include <cstdint>
#include <tuple>

#include <batchol/ops/potrf_update/grid.hpp>
#include <batchol/potrf_update.cuh>

#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::PotrfUpdate);

namespace batchol::tools {

struct PotrfUpdateRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(PotrfUpdate, potrf_update)
  using Grid = detail::UpdateGrid;
  static constexpr Signature signature = {.l = Use::updated, .b = Use::read, .info = true};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.l, x.b, x.info);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.is_small([&](std::int64_t item) {
      const Probed<T> before(in.l, item, Form::lower);
      const Probed<T> after(out.l, item, Form::lower);
      const Probed<T> x(in.b, item);
      const Vector signs = random_signs(in.l.rows());
      const Vector residual =
          after * after.adjoint_times(signs) - before * before.adjoint_times(signs) - x * x.adjoint_times(signs);
      return ratio_of<T>(residual, after.norm() * after.norm(), in.b.cols() + 1);
    });
  }
};

}  // namespace batchol::tools
