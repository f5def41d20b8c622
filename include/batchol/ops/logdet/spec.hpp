// logdet's declaration.
#pragma once

#include <string_view>
#include <type_traits>

#include <batchol/checks/checks.hpp>
#include <batchol/ops/logdet/job.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The log-determinant, as the first argument of `BATCHOL_INSTANTIATE` and `candidates`.
struct Logdet : detail::ReductionSpec {
  static constexpr std::string_view name = "logdet";

  template <Scalar T>
  using Problem = detail::ReductionProblem<detail::LogdetJob<T>>;

  template <Element E>
  static detail::Request<Logdet, std::remove_const_t<E>> check(Batch<E> l, detail::RealOutputFor<E> out,
                                                               const Options& options) {
    detail::Checks(name).square("l", l);
    return {{{{}, l, out}, options.stream}, {{{"l", detail::Input<E>(l)}, {"out", out, l.count()}}}};
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
