// potrf_residual, for the tools and the tests.
#pragma once

#include <cstdint>
#include <tuple>

#include <batchol/potrf_residual.cuh>

#include "checking/backward_error.hpp"
#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::PotrfResidual);

namespace batchol::tools {

struct PotrfResidualRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(PotrfResidual, potrf_residual)
  static constexpr Signature signature = {.a = Use::read, .l = Use::read, .reals = Reals::per_item};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.a, x.l, x.reals);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.expects(out.reals, /*tolerance=*/0.01, [&](std::int64_t item, std::int64_t /*col*/) {
      return backward_error(in.a[item], in.l[item], in.a.rows()).frobenius;
    });
  }
};

}  // namespace batchol::tools
