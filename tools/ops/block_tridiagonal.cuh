// The calls on block tridiagonal systems, for the tools and the tests.
#pragma once

#include <tuple>

#include <batchol/block_tridiagonal_posv.cuh>
#include <batchol/block_tridiagonal_potrf.cuh>
#include <batchol/block_tridiagonal_potrs.cuh>
#include <batchol/ops/block_tridiagonal_posv/grid.hpp>

#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::BlockTridiagonalPotrf);
BATCHOL_SHARE_KERNELS(batchol::BlockTridiagonalPotrs);
BATCHOL_SHARE_KERNELS(batchol::BlockTridiagonalPosv);

namespace batchol::tools {

struct TridiagonalPotrfRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(BlockTridiagonalPotrf, block_tridiagonal_potrf)
  static constexpr Signature signature = {.a = Use::updated, .info = true, .tridiagonal = true};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.a, x.x, x.blocks, x.info);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.factors(in.a, out.a);
  }
};

/// Both solves are judged alike.
struct TridiagonalSolveRecipe : PlainOptions {
  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.solves({in.a, Form::hermitian}, {out.b}, {in.b});
  }
};

struct TridiagonalPotrsRecipe : TridiagonalSolveRecipe {
  BATCHOL_RECIPE_FOR(BlockTridiagonalPotrs, block_tridiagonal_potrs)
  static constexpr Signature signature = {.l = Use::read, .b = Use::updated, .tridiagonal = true};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.l, x.x, x.b, x.blocks);
  }
};

struct TridiagonalPosvRecipe : TridiagonalSolveRecipe {
  BATCHOL_RECIPE_FOR(BlockTridiagonalPosv, block_tridiagonal_posv)
  using Grid = detail::TridiagonalGrid;
  static constexpr Signature signature = {.a = Use::updated, .b = Use::updated, .info = true, .tridiagonal = true};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.a, x.x, x.b, x.blocks, x.info);
  }
};

}  // namespace batchol::tools
