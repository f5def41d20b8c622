// trtri, for the tools and the tests.
#pragma once

#include <tuple>

#include <batchol/ops/trtri/grid.hpp>
#include <batchol/trtri.cuh>

#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::Trtri);

namespace batchol::tools {

struct TrtriRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(Trtri, trtri)
  using Grid = detail::InverseGrid;
  static constexpr Signature signature = {.l = Use::updated, .info = true};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.l, x.info);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.inverts({in.l, Form::lower}, {out.l, Form::lower});
  }
};

}  // namespace batchol::tools
