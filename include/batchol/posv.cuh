// Batched factorization and solve in one call.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include <batchol/core/mdspan_view.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/posv/candidates.cuh>
#include <batchol/ops/posv/host.hpp>
#include <batchol/potrf.cuh>

namespace batchol {
namespace detail::inline BATCHOL_DETAIL_BUILD {

template <class Policy, Scalar T>
Call<Posv, T, Policy> posv_call(Batch<T> a, Batch<T> b, int* info, const Options& options) {
  constexpr Checks check(Posv::name);
  PotrfProblem<T> factor = potrf_problem(check, a, info, options);
  check.solvable("a", a, "b", b);
  check.writable("b", b);
  if (b.lds() != nullptr && a.count() == b.count()) {
    factor.rhs = {b.lds(), b.layout() == Layout::col_major ? -1 : b.cols()};
    factor.mixed = true;
  }
  return {{factor, potrs_problem<T>(a, b, options, info), step_options<Posv, Policy>(options)}, options};
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

inline namespace BATCHOL_DETAIL_BUILD {

/// `potrf(a, info)` and then `potrs(a, b)`, except that a failed item's right-hand sides stay as they were.
template <class Policy = Automatic, Scalar T>
void posv(Batch<T> a, Batch<T> b, Pointer<int> info, const Options& options = {}) {
  detail::posv_call<Policy>(a, b, info.get(), options).run_on({{"a", a}, {"b", b}, {"info", info.get(), a.count()}});
  if (a.rows() == 0) detail::clear<Policy>(info.get(), a.count(), options.stream);
}

/// The bytes of scratch that the same call of `posv` would use.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] std::size_t posv_workspace_size(Batch<T> a, Batch<T> b, Pointer<int> info, const Options& options = {}) {
  return detail::posv_call<Policy>(a, b, info.get(), options).scratch_bytes();
}

/// Which kernel the same call of `posv` would run, and why.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] Explanation posv_explain(Batch<T> a, Batch<T> b, Pointer<int> info, const Options& options = {}) {
  return detail::posv_call<Policy>(a, b, info.get(), options).explain();
}

/// The spellings of `candidates<Posv, T>()`.
template <Scalar T>
[[nodiscard]] constexpr std::span<const std::string_view> posv_choices() {
  return detail::spellings(candidates<Posv, T>());
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol
