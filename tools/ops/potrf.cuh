// potrf, for the tools and the tests.
#pragma once

#include <tuple>

#include <batchol/ops/potrf/grid.hpp>
#include <batchol/potrf.cuh>

#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::Potrf);

namespace batchol::tools {

struct PotrfRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(Potrf, potrf)
  using Grid = detail::PotrfGrid;
  static constexpr Signature signature = {.a = Use::updated, .info = true};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.a, x.info);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.factors(in.a, out.a);
  }
};

struct PotrfOutOfPlaceRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(Potrf, potrf)
  static constexpr Signature signature = {.a = Use::read, .l = Use::written, .info = true};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.a, x.l, x.info);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.factors(in.a, out.l);
  }
};

}  // namespace batchol::tools
