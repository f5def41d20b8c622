// The calls on block tridiagonal systems, for the tools and the tests.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tuple>

#include <batchol/block_tridiagonal_inverse.cuh>
#include <batchol/block_tridiagonal_logdet.cuh>
#include <batchol/block_tridiagonal_posv.cuh>
#include <batchol/block_tridiagonal_potrf.cuh>
#include <batchol/block_tridiagonal_potrs.cuh>
#include <batchol/ops/block_tridiagonal/grid.hpp>

#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::BlockTridiagonalPotrf);
BATCHOL_SHARE_KERNELS(batchol::BlockTridiagonalPotrs);
BATCHOL_SHARE_KERNELS(batchol::BlockTridiagonalPosv);
BATCHOL_SHARE_KERNELS(batchol::BlockTridiagonalLogdet);
BATCHOL_SHARE_KERNELS(batchol::BlockTridiagonalInverse);

namespace batchol::tools {

inline constexpr Takes updated_diagonal = {Use::updated, Part::diagonal_blocks};
inline constexpr Takes updated_below = {Use::updated, Part::blocks_below};
inline constexpr Takes updated_rows = {Use::updated, Part::block_rows};

struct TridiagonalPotrfRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(BlockTridiagonalPotrf, block_tridiagonal_potrf)
  using Grid = detail::TridiagonalPotrfGrid;
  static constexpr Signature signature = {.a = updated_diagonal, .info = true, .x = updated_below};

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
  using Grid = detail::TridiagonalPotrsGrid;
  static constexpr Signature signature = {
      .l = {Use::read, Part::diagonal_blocks}, .b = updated_rows, .x = {Use::read, Part::blocks_below}};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.l, x.x, x.b, x.blocks);
  }
};

struct TridiagonalPosvRecipe : TridiagonalSolveRecipe {
  BATCHOL_RECIPE_FOR(BlockTridiagonalPosv, block_tridiagonal_posv)
  using Grid = detail::TridiagonalPosvGrid;
  static constexpr Signature signature = {
      .a = updated_diagonal, .b = updated_rows, .info = true, .x = updated_below, .leaves = Leaves::other};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.a, x.x, x.b, x.blocks, x.info);
  }
};

struct TridiagonalLogdetRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(BlockTridiagonalLogdet, block_tridiagonal_logdet)
  static constexpr Signature signature = {
      .a = updated_diagonal, .info = true, .reals = Reals::per_item, .x = updated_below, .leaves = Leaves::other};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.a, x.x, x.blocks, x.reals, x.info);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.is_small([&](std::int64_t item) {
      const Probed<T> l(in.l, item, Form::lower);
      return ratio_of<T>({out.reals[item] - l.logdet()}, l.condition() + std::abs(l.logdet()), 1);
    });
  }
};

struct TridiagonalInverseRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(BlockTridiagonalInverse, block_tridiagonal_inverse)
  static constexpr Signature signature = {
      .a = updated_diagonal, .info = true, .x = updated_below, .leaves = Leaves::inverse};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.a, x.x, x.blocks, x.info);
  }

  /// Every block has a column that is looked at.
  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.is_small([&](std::int64_t item) {
      const std::int64_t n = in.l.rows();
      const std::int64_t order = n / out.blocks;
      const Probed<T> l(in.l, item, Form::lower);
      const Probed<T> found(out.a, item);
      const long double condition = l.condition();
      double worst = 0;
      for (std::int64_t col = 0; col < n; col += order / 4 + 1) {
        Vector unit(n);
        unit[col] = 1;
        const Vector expected = l.substituted_back(l.substituted(unit));
        const std::slice stored(col, std::min((col / order + 2) * order, n) - col, 1);
        worst =
            worse(worst, ratio_of<T>(Vector(found.column(col) - expected)[stored], condition * length(expected), 1));
      }
      return worst;
    });
  }
};

}  // namespace batchol::tools
