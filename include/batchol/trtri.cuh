// Batched inverses of triangles.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include <batchol/core/mdspan_view.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/trtri/candidates.cuh>
#include <batchol/ops/trtri/host.hpp>
#include <batchol/select/call.hpp>

namespace batchol {
namespace detail::inline BATCHOL_DETAIL_BUILD {

template <class Policy, Scalar T>
Call<Trtri, T, Policy> trtri_call(Batch<T> l, int* info, const Options& options) {
  return {inverse_problem(Checks(Trtri::name), l, info, options, Inverse::of_triangle), options};
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

inline namespace BATCHOL_DETAIL_BUILD {

/// Replaces the triangle `options.uplo` of each item of `l` by its inverse.
///
/// `info[b]` becomes 0, or the 1-based index of item b's first diagonal entry that is zero or not finite; that item
/// stays as it was.
template <class Policy = Automatic, Scalar T>
void trtri(Batch<T> l, Pointer<int> info, const Options& options = {}) {
  detail::trtri_call<Policy>(l, info.get(), options).run_on({{"l", l}, {"info", info.get(), l.count()}});
  if (l.rows() == 0) detail::clear<Policy>(info.get(), l.count(), options.stream);
}

/// The bytes of scratch that the same call of `trtri` would use.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] std::size_t trtri_workspace_size(Batch<T> l, Pointer<int> info, const Options& options = {}) {
  return detail::trtri_call<Policy>(l, info.get(), options).scratch_bytes();
}

/// Which kernel the same call of `trtri` would run, and why.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] Explanation trtri_explain(Batch<T> l, Pointer<int> info, const Options& options = {}) {
  return detail::trtri_call<Policy>(l, info.get(), options).explain();
}

/// The spellings of `candidates<Trtri, T>()`.
template <Scalar T>
[[nodiscard]] constexpr std::span<const std::string_view> trtri_choices() {
  return detail::spellings(candidates<Trtri, T>());
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol
