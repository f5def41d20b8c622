// potri, for the tools and the tests.
#pragma once

#include <tuple>

#include <batchol/ops/trtri/grid.hpp>
#include <batchol/potri.cuh>

#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::Potri);

namespace batchol::tools {

struct PotriRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(Potri, potri)
  using Grid = detail::InverseGrid;
  static constexpr Signature signature = {.l = Use::updated, .info = true};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.l, x.info);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.inverts({in.a, Form::hermitian}, {out.l, Form::hermitian});
  }
};

}  // namespace batchol::tools
