// Batched triangular solves.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include <batchol/core/mdspan_view.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/trsm/candidates.cuh>
#include <batchol/ops/trsm/host.hpp>
#include <batchol/select/call.hpp>

namespace batchol {

/// Where the triangle stands: in T X = B, or in X T = B.
enum class Side { left, right };

/// The options of `trsm`.
struct TrsmOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  Side side = Side::left;
  /// Solves with the triangle's conjugate transpose.
  bool adjoint = false;
};

namespace detail::inline BATCHOL_DETAIL_BUILD {

template <class Policy, Scalar T>
Call<Trsm, T, Policy> trsm_call(Input<T> l, Batch<T> b, const TrsmOptions& options) {
  constexpr Checks check(Trsm::name);
  const bool left = options.side == Side::left;
  check.options(common(options));
  check.choice_of("side", options.side, Side::right, "Side::left or Side::right");
  check.solvable("l", l, "b", b, left);
  check.writable("b", b);

  // The upper triangle, the adjoint and the right side each transpose the lower view once. A backward pass transposes
  // it too, and conjugates.
  const bool backward = ((options.uplo == Uplo::upper) != options.adjoint) == left;
  return {{.l = lower_view(l, options.uplo),
           .b = left ? b : b.transposed(),
           .stream = options.stream,
           .forward = !backward,
           .backward = backward,
           .conjugate = backward != options.adjoint},
          common(options)};
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

inline namespace BATCHOL_DETAIL_BUILD {

/// Replaces each item B of `b` by the X with T X = B, or X T = B, where T is the triangle `options.uplo` of the item of
/// `l`, or its adjoint. One item of `l` may serve all of `b`. T may be any triangle, with a complex diagonal too.
template <class Policy = Automatic, Scalar T>
void trsm(Input<T> l, Batch<T> b, const TrsmOptions& options = {}) {
  detail::trsm_call<Policy>(l, b, options).run_on({{"l", l}, {"b", b}});
}

/// The bytes of scratch that the same call of `trsm` would use.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] std::size_t trsm_workspace_size(Input<T> l, Batch<T> b, const TrsmOptions& options = {}) {
  return detail::trsm_call<Policy>(l, b, options).scratch_bytes();
}

/// Which kernel the same call of `trsm` would run, and why.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] Explanation trsm_explain(Input<T> l, Batch<T> b, const TrsmOptions& options = {}) {
  return detail::trsm_call<Policy>(l, b, options).explain();
}

/// The spellings of `candidates<Trsm, T>()`.
template <Scalar T>
[[nodiscard]] constexpr std::span<const std::string_view> trsm_choices() {
  return detail::spellings(candidates<Trsm, T>());
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol
