// potrs's declaration. Its kernels are trsm's, told to go both ways.
#pragma once

#include <string_view>

#include <batchol/checks/checks.hpp>
#include <batchol/ops/trsm/spec.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {

/// The lower view of an upper factor U is U^T, the conjugate of the lower factor U^H.
template <Scalar T>
SolveProblem<T> potrs_problem(Checks check, std::string_view l_name, Input<T> l, Batch<T> b, const Options& options) {
  check.solvable(l_name, l, "b", b);
  check.writable("b", b);
  return {.l = lower_view(l, options.uplo), .b = b, .stream = options.stream, .conjugate = options.uplo == Uplo::upper};
}

}  // namespace detail

/// The solve with a Cholesky factor, as the first argument of `Kernel`, `label` and `candidates`.
struct Potrs : detail::SolveSpec {
  static constexpr std::string_view name = "potrs";

  template <Scalar T>
  static detail::Request<Potrs, T> check(detail::Input<T> l, Batch<T> b, const Options& options) {
    return {detail::potrs_problem(detail::Checks(name), "l", l, b, options), {{{"l", l}, {"b", b}}}};
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
