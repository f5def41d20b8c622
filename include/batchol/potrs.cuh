// Batched solves with Cholesky factors.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include <batchol/core/mdspan_view.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/potrs/candidates.cuh>
#include <batchol/ops/trsm/host.hpp>
#include <batchol/select/call.hpp>

namespace batchol {
namespace detail::inline BATCHOL_DETAIL_BUILD {

template <class Policy, Scalar T>
Call<Potrs, T, Policy> potrs_call(Input<T> l, Batch<T> b, const Options& options) {
  constexpr Checks check(Potrs::name);
  check.options(options);
  check.solvable("l", l, "b", b);
  check.writable("b", b);
  return {potrs_problem(l, b, options), options};
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

inline namespace BATCHOL_DETAIL_BUILD {

/// Replaces each item B of `b` by the X with A X = B, where the item of `l` is A's factor as `potrf` left it, in the
/// triangle `options.uplo`. One item of `l` may serve all of `b`.
template <class Policy = Automatic, Scalar T>
void potrs(Input<T> l, Batch<T> b, const Options& options = {}) {
  detail::potrs_call<Policy>(l, b, options).run_on({{"l", l}, {"b", b}});
}

/// The bytes of scratch that the same call of `potrs` would use.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] std::size_t potrs_workspace_size(Input<T> l, Batch<T> b, const Options& options = {}) {
  return detail::potrs_call<Policy>(l, b, options).scratch_bytes();
}

/// Which kernel the same call of `potrs` would run, and why.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] Explanation potrs_explain(Input<T> l, Batch<T> b, const Options& options = {}) {
  return detail::potrs_call<Policy>(l, b, options).explain();
}

/// The spellings of `candidates<Potrs, T>()`.
template <Scalar T>
[[nodiscard]] constexpr std::span<const std::string_view> potrs_choices() {
  return detail::spellings(candidates<Potrs, T>());
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol
