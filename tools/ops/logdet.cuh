// logdet, for the tools and the tests.
#pragma once

#include <cstdint>
#include <tuple>

#include <batchol/logdet.cuh>

#include "ops/recipe.cuh"

BATCHOL_SHARE_KERNELS(batchol::Logdet);

namespace batchol::tools {

struct LogdetRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(Logdet, logdet)
  static constexpr Signature signature = {.l = Use::read, .reals = Reals::per_item};

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.l, x.reals);
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.expects(out.reals, /*tolerance=*/1e-13,
                         [&](std::int64_t item, std::int64_t /*col*/) { return Probed<T>(in.l, item).logdet(); });
  }
};

}  // namespace batchol::tools
