// potrf_backward, for the tools and the tests.
#pragma once

#include <cstdint>
#include <limits>
#include <tuple>

#include <batchol/potrf_backward.cuh>

#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::PotrfBackward);

namespace batchol::tools {

struct PotrfBackwardRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(PotrfBackward, potrf_backward)
  static constexpr Signature signature = {.l = Use::read, .x = Use::read, .w = Use::written};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.l, x.x, x.w);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.is_small([&](std::int64_t item) {
      const std::int64_t n = in.l.rows();
      const Probed<T> l(in.l, item, Form::lower);
      const Probed<T> l_bar(in.x, item, Form::lower);
      const Probed<T> a_bar(out.w, item);
      const Vector signs = random_signs(n);
      double worst =
          length(a_bar * signs - a_bar.adjoint_times(signs)) == 0 ? 0 : std::numeric_limits<double>::infinity();
      // The lower triangles of L^H L_bar and 2 L^H A_bar L agree, but for the imaginary parts of the diagonal.
      for (std::int64_t col = 0; col < n; col += n / 8 + 1) {
        const Vector half = a_bar * l.column(col);
        Vector residual = l.adjoint_times(half + half - l_bar.column(col));
        residual[std::slice(0, col, 1)] = 0;
        residual[col].imag(0);
        worst =
            worse(worst, ratio_of<T>(residual, l.norm() * (a_bar.norm() * length(l.column(col)) + length(half)), n));
      }
      return worst;
    });
  }
};

}  // namespace batchol::tools
