// Log-determinants from Cholesky factors.
#pragma once

#include <cstddef>
#include <type_traits>

#include <batchol/core/mdspan_view.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/logdet/job.hpp>
#include <batchol/ops/reduce/candidates.cuh>

namespace batchol {
namespace detail::inline BATCHOL_DETAIL_BUILD {

template <class Policy, Element E>
auto logdet_call(Batch<E> l, RealOutputFor<E> out, const Options& options) {
  using Job = Logdet<std::remove_const_t<E>>;
  constexpr Checks check(Job::name);
  check.options(options);
  check.square("l", l);
  return reduction_call<Policy>(Job{{}, l, out}, options);
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

inline namespace BATCHOL_DETAIL_BUILD {

/// Sets `out[b]` to log det A, where item b of `l` is A's factor: twice the sum, in `double`, of the logarithms of its
/// diagonal. A failed factor gives NaN, and one of order 0 gives 0.
template <class Policy = Automatic, Element E>
void logdet(Batch<E> l, RealOutputFor<E> out, const Options& options = {}) {
  detail::logdet_call<Policy>(l, out, options).run_on({{"l", Input<E>(l)}, out.operand("out", l.count())});
}

/// The bytes of scratch that the same call of `logdet` would use.
template <class Policy = Automatic, Element E>
[[nodiscard]] std::size_t logdet_workspace_size(Batch<E> l, RealOutputFor<E> out, const Options& options = {}) {
  return detail::logdet_call<Policy>(l, out, options).scratch_bytes();
}

/// Which kernel the same call of `logdet` would run, and why.
template <class Policy = Automatic, Element E>
[[nodiscard]] Explanation logdet_explain(Batch<E> l, RealOutputFor<E> out, const Options& options = {}) {
  return detail::logdet_call<Policy>(l, out, options).explain();
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol
