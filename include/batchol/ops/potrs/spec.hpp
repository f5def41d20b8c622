// potrs as selection sees it. Its kernels are trsm's, told to go both ways.
#pragma once

#include <string_view>

#include <batchol/core/checks.hpp>
#include <batchol/ops/trsm/spec.hpp>

namespace batchol {

/// The solve with a Cholesky factor, as the first argument of `Kernel`, `label` and `candidates`.
struct Potrs : detail::SolveSpec {
  static constexpr std::string_view name = "potrs";
};

namespace detail {

/// The lower view of an upper factor U is U^T, the conjugate of the lower factor U^H.
template <Scalar T>
SolveProblem<T> potrs_problem(Input<T> l, Batch<T> b, const Options& options, const int* info = nullptr) {
  return {.l = lower_view(l, options.uplo),
          .b = b,
          .stream = options.stream,
          .conjugate = options.uplo == Uplo::upper,
          .info = info};
}

}  // namespace detail
}  // namespace batchol
