// poinv, for the tools and the tests.
#pragma once

#include <tuple>

#include <batchol/ops/poinv/grid.hpp>
#include <batchol/poinv.cuh>

#include "ops/potrf.cuh"
#include "ops/potri.cuh"
#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::Poinv);

namespace batchol::tools {

struct PoinvRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(Poinv, poinv)
  using Grid = detail::PoinvGrid;
  static constexpr Signature signature = {.a = Use::updated, .info = true, .leaves = Leaves::inverse};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.a, x.info);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.inverts({in.a, Form::hermitian}, {out.a, Form::hermitian});
  }
};

}  // namespace batchol::tools
