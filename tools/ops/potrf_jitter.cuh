// potrf_jitter, for the tools and the tests.
#pragma once

#include <tuple>

#include <batchol/potrf_jitter.cuh>

#include "ops/potrf.cuh"
#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::PotrfJitter);

namespace batchol::tools {

struct PotrfJitterRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(PotrfJitter, potrf_jitter)
  static constexpr Signature signature = {.a = Use::read, .l = Use::written, .info = true, .reals = Reals::per_item};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.a, x.l, x.info, x.reals);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.factors(in.a, out.l, /*shifts=*/out.reals);
  }
};

}  // namespace batchol::tools
