// potrs, for the tools and the tests.
#pragma once

#include <tuple>

#include <batchol/ops/trsm/grid.hpp>
#include <batchol/potrs.cuh>

#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::Potrs);

namespace batchol::tools {

struct PotrsRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(Potrs, potrs)
  using Grid = detail::SolveGrid;
  static constexpr Signature signature = {.l = Use::read, .b = Use::updated};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.l, x.b);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.solves({in.a, Form::hermitian}, {out.b}, {in.b});
  }
};

}  // namespace batchol::tools
