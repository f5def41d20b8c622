// pstrf, for the tools and the tests.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>

#include <batchol/pstrf.cuh>

#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::Pstrf);

namespace batchol::tools {

struct PstrfRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(Pstrf, pstrf)
  static constexpr Signature signature = {
      .a = Use::updated, .pivots = Use::written, .rank = Use::written, .leaves = Leaves::other};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.a, x.pivots, x.rank);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.is_small([&](std::int64_t item) {
      const std::int64_t n = in.a.rows();
      const Probed<T> a(in.a, item, Form::hermitian);
      const Probed<T> l(out.a, item, Form::lower);
      const Vector signs = random_signs(n);
      Vector pivoted(n);
      for (std::int64_t k = 0; k < n; ++k)
        pivoted[k] = signs[std::clamp<std::int64_t>(out.pivots[item * n + k], 0, n - 1)];
      const Vector product = l * l.adjoint_times(pivoted);
      Vector residual = a * signs;
      for (std::int64_t k = 0; k < n; ++k)
        residual[std::clamp<std::int64_t>(out.pivots[item * n + k], 0, n - 1)] -= product[k];
      // What it leaves out at the default tolerance is n roundoffs.
      return ratio_of<T>(residual, a.norm(), out.rank[item] == n ? n : n * n);
    });
  }
};

}  // namespace batchol::tools
