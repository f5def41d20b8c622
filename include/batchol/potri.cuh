// Batched inverses from Cholesky factors.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include <batchol/core/mdspan_view.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/potri/candidates.cuh>
#include <batchol/ops/trtri/host.hpp>
#include <batchol/select/call.hpp>

namespace batchol {

/// The options of `potri`.
struct PotriOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  /// Writes the other triangle too, so that each item is the whole inverse.
  bool both_triangles = false;
};

namespace detail::inline BATCHOL_DETAIL_BUILD {

template <class Policy, Scalar T>
Call<Potri, T, Policy> potri_call(Batch<T> l, int* info, const PotriOptions& options) {
  const Inverse wanted = options.both_triangles ? Inverse::of_product_whole : Inverse::of_product;
  return {inverse_problem(Checks(Potri::name), l, info, common(options), wanted), common(options)};
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

inline namespace BATCHOL_DETAIL_BUILD {

/// Replaces each factor of `l`, as `potrf` left it in the triangle `options.uplo`, by that triangle of A^-1.
///
/// `info[b]` becomes 0, or the 1-based index of item b's first diagonal entry that is zero or not finite, as a failed
/// factor's is; that item stays as it was.
template <class Policy = Automatic, Scalar T>
void potri(Batch<T> l, Pointer<int> info, const PotriOptions& options = {}) {
  detail::potri_call<Policy>(l, info.get(), options).run_on({{"l", l}, {"info", info.get(), l.count()}});
  if (l.rows() == 0) detail::clear<Policy>(info.get(), l.count(), options.stream);
}

/// The bytes of scratch that the same call of `potri` would use.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] std::size_t potri_workspace_size(Batch<T> l, Pointer<int> info, const PotriOptions& options = {}) {
  return detail::potri_call<Policy>(l, info.get(), options).scratch_bytes();
}

/// Which kernel the same call of `potri` would run, and why.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] Explanation potri_explain(Batch<T> l, Pointer<int> info, const PotriOptions& options = {}) {
  return detail::potri_call<Policy>(l, info.get(), options).explain();
}

/// The spellings of `candidates<Potri, T>()`.
template <Scalar T>
[[nodiscard]] constexpr std::span<const std::string_view> potri_choices() {
  return detail::spellings(candidates<Potri, T>());
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol
