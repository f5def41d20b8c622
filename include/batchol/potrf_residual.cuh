// How well factors reproduce their matrices.
#pragma once

#include <cstddef>
#include <type_traits>

#include <batchol/core/mdspan_view.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/potrf_residual/job.hpp>
#include <batchol/ops/reduce/candidates.cuh>

namespace batchol {
namespace detail::inline BATCHOL_DETAIL_BUILD {

template <class Policy, Element E>
auto potrf_residual_call(Batch<E> a, Input<E> l, RealOutputFor<E> out, const Options& options) {
  using Job = Residual<std::remove_const_t<E>>;
  constexpr Checks check(Job::name);
  check.options(options);
  check.alike(a, l);
  return reduction_call<Policy>(
      Job{{}, lower_view(with_orders_of(a, l), options.uplo), lower_view(with_orders_of(l, a), options.uplo), out},
      options);
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

inline namespace BATCHOL_DETAIL_BUILD {

/// Sets `out[b]` to item b's backward error |L L^H - A|_F / (|A|_F e), where e is half the machine epsilon, from the
/// triangles `options.uplo`. It is worked out in about twice the precision. A healthy factor gives a few, and a failed
/// one NaN.
template <class Policy = Automatic, Element E>
void potrf_residual(Batch<E> a, Input<E> l, RealOutputFor<E> out, const Options& options = {}) {
  detail::potrf_residual_call<Policy>(a, l, out, options)
      .run_on({{"a", Input<E>(a)}, {"l", l}, out.operand("out", l.count())});
}

/// The bytes of scratch that the same call of `potrf_residual` would use.
template <class Policy = Automatic, Element E>
[[nodiscard]] std::size_t potrf_residual_workspace_size(Batch<E> a, Input<E> l, RealOutputFor<E> out,
                                                        const Options& options = {}) {
  return detail::potrf_residual_call<Policy>(a, l, out, options).scratch_bytes();
}

/// Which kernel the same call of `potrf_residual` would run, and why.
template <class Policy = Automatic, Element E>
[[nodiscard]] Explanation potrf_residual_explain(Batch<E> a, Input<E> l, RealOutputFor<E> out,
                                                 const Options& options = {}) {
  return detail::potrf_residual_call<Policy>(a, l, out, options).explain();
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol
