// transform_reduce, for the tools and the tests.
#pragma once

#include <cmath>
#include <cstdint>
#include <tuple>

#include <batchol/transform_reduce.cuh>

#include "ops/recipe.cuh"

namespace batchol::tools {

struct Add {
  __host__ __device__ double operator()(double x, double y) const { return x + y; }
};

/// |re| + |im|, as in BLAS's `asum`.
struct Magnitude {
  template <Scalar T>
  __host__ __device__ double operator()(T x) const {
    return std::fabs(double{cuda::std::real(x)}) + std::fabs(double{cuda::std::imag(x)});
  }
};

using SumOfMagnitudes = TransformReduce<double, Add, Magnitude>;

}  // namespace batchol::tools

BATCHOL_SHARE_KERNELS(batchol::tools::SumOfMagnitudes);

namespace batchol::tools {

struct TransformReduceRecipe : PlainOptions {
  BATCHOL_RECIPE_FOR(SumOfMagnitudes, transform_reduce)
  static constexpr Signature signature = {.l = Use::read, .reals = Reals::per_item};

  static ReduceOptions options(ReduceOptions common) {
    common.elements = Elements::triangle;
    return common;
  }

  template <Scalar T>
  static auto arguments(const Operands<T>& x) {
    return std::tuple(x.l, x.reals, 0.0, Add(), Magnitude());
  }

  template <class Judge, Scalar T>
  static bool is_right(Judge& judge, const Inputs<T>& in, const Operands<T>& out) {
    return judge.expects(out.reals, /*tolerance=*/1e-13, [&](std::int64_t item, std::int64_t /*col*/) {
      long double sum = 0;
      for (std::int64_t col = 0; col < in.l.cols(); ++col) {
        for (std::int64_t row = col; row < in.l.rows(); ++row) sum += Magnitude()(in.l[item](row, col));
      }
      return sum;
    });
  }
};

}  // namespace batchol::tools
