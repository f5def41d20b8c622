// trsm, for the tools and the tests.
#pragma once

#include <tuple>

#include <batchol/ops/trsm/grid.hpp>
#include <batchol/trsm.cuh>

#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::Trsm);

namespace batchol::tools {

struct TrsmRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(Trsm, trsm)
  using Grid = detail::SolveGrid;
  static constexpr Signature signature = {.l = Use::read, .b = Use::updated};

  /// It solves with L, whichever triangle holds that.
  static TrsmOptions options(TrsmOptions common) {
    common.adjoint = common.uplo == Uplo::upper;
    return common;
  }

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.l, x.b);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.solves({in.l, Form::lower}, {out.b}, {in.b});
  }
};

}  // namespace batchol::tools
