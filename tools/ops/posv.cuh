// posv, for the tools and the tests.
#pragma once

#include <tuple>

#include <batchol/ops/posv/grid.hpp>
#include <batchol/posv.cuh>

#include "ops/potrf.cuh"
#include "ops/potrs.cuh"
#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::Posv);

namespace batchol::tools {

struct PosvRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(Posv, posv)
  using Grid = detail::PosvGrid;
  static constexpr Signature signature = {.a = Use::updated, .b = Use::updated, .info = true};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.a, x.b, x.info);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.factors(in.a, out.a) && judge.solves({in.a, Form::hermitian}, {out.b}, {in.b});
  }
};

}  // namespace batchol::tools
