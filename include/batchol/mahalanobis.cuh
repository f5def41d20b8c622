// Squared Mahalanobis distances from Cholesky factors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <batchol/core/mdspan_view.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/mahalanobis/composed.cuh>
#include <batchol/ops/mahalanobis/host.hpp>

namespace batchol {
namespace detail::inline BATCHOL_DETAIL_BUILD {

template <class Policy, Element E>
Call<Mahalanobis, std::remove_const_t<E>, Policy> mahalanobis_call(Batch<E> l, Input<E> x, RealOutputFor<E> out,
                                                                   const Options& options) {
  constexpr Checks check(Mahalanobis::name);
  check.options(options);
  check.solvable("l", l, "x", x);
  if (!fits(x.count(), x.cols(), 0, std::numeric_limits<std::int64_t>::max() / sizeof(double))) {
    reject(Mahalanobis::name, "x has ", x.count(), " items of ", x.cols(),
           " cols, which overflows; expected under 2^63 bytes of results");
  }
  return {{.l = lower_view(l, options.uplo),
           .x = x,
           .out = out,
           .conjugate = options.uplo == Uplo::upper,
           .steps = step_options<Mahalanobis, Policy>(options)},
          options};
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

inline namespace BATCHOL_DETAIL_BUILD {

/// Sets `out[b * x.cols() + j]` to x^H A^-1 x, for column j of item b of `x`, where the item of `l` is A's factor in
/// the triangle `options.uplo`. One item of `l` may serve all of `x`, which is not changed.
template <class Policy = Automatic, Element E>
void mahalanobis(Batch<E> l, Input<E> x, RealOutputFor<E> out, const Options& options = {}) {
  detail::mahalanobis_call<Policy>(l, x, out, options)
      .run_on({{"l", Input<E>(l)}, {"x", x}, out.operand("out", x.count() * x.cols())});
}

/// The bytes of scratch that the same call of `mahalanobis` would use.
template <class Policy = Automatic, Element E>
[[nodiscard]] std::size_t mahalanobis_workspace_size(Batch<E> l, Input<E> x, RealOutputFor<E> out,
                                                     const Options& options = {}) {
  return detail::mahalanobis_call<Policy>(l, x, out, options).scratch_bytes();
}

/// Which kernel the same call of `mahalanobis` would run, and why.
template <class Policy = Automatic, Element E>
[[nodiscard]] Explanation mahalanobis_explain(Batch<E> l, Input<E> x, RealOutputFor<E> out,
                                              const Options& options = {}) {
  return detail::mahalanobis_call<Policy>(l, x, out, options).explain();
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol
