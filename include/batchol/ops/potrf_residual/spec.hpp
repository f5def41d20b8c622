// potrf_residual's declaration.
#pragma once

#include <string_view>
#include <type_traits>

#include <batchol/checks/checks.hpp>
#include <batchol/ops/potrf_residual/job.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The backward error of a factor, as the first argument of `BATCHOL_INSTANTIATE` and `candidates`.
struct PotrfResidual : detail::ReductionSpec {
  static constexpr std::string_view name = "potrf_residual";

  template <Scalar T>
  using Problem = detail::ReductionProblem<detail::ResidualJob<T>>;

  template <Element E>
  static detail::Request<PotrfResidual, std::remove_const_t<E>> check(Batch<E> a, detail::Input<E> l,
                                                                      detail::RealOutputFor<E> out,
                                                                      const Options& options) {
    detail::Checks(name).alike(a, l);
    const detail::Input<E> matrices = detail::lower_view(detail::with_orders_of(a, l), options.uplo);
    const detail::Input<E> factors = detail::lower_view(detail::with_orders_of(l, a), options.uplo);
    return {{{{}, matrices, factors, out}, options.stream},
            {{{"a", detail::Input<E>(a)}, {"l", l}, {"out", out, l.count()}}}};
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
