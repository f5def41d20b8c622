// Batched Cholesky factorization.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include <batchol/core/checks.hpp>
#include <batchol/core/mdspan_view.hpp>
#include <batchol/core/options.hpp>
#include <batchol/core/pointer.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/potrf/candidates.cuh>
#include <batchol/ops/potrf/host.hpp>
#include <batchol/select/call.hpp>

namespace batchol {

/// The options of `potrf` out of place.
struct PotrfOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  /// Sets the other triangle of `l` to zero.
  bool zero_other = false;
};

namespace detail {

/// These check everything but the pointers, which sizing and explaining do not need.
template <Scalar T>
PotrfProblem<T> potrf_problem(Checks check, Batch<T> a, int* info, const Options& options) {
  check.options(options);
  check.square("a", a);
  check.writable("a", a);
  return {.l = lower_view(a, options.uplo), .info = info, .mixed = is_mixed(a), .stream = options.stream};
}

template <Scalar T>
PotrfProblem<T> potrf_problem(Checks check, Batch<const T> a, Batch<T> l, int* info, const PotrfOptions& options) {
  check.options(common(options));
  check.alike(a, l);
  check.writable("l", l);
  return {.l = lower_view(with_orders_of(l, a), options.uplo),
          .info = info,
          .in_place = false,
          .zero_other = options.zero_other,
          .mixed = is_mixed(a) || is_mixed(l),
          .a = lower_view(with_orders_of(a, l), options.uplo),
          .stream = options.stream};
}

inline namespace BATCHOL_DETAIL_BUILD {

template <class Policy, Scalar T>
Call<Potrf, T, Policy> potrf_call(Batch<T> a, int* info, const Options& options) {
  return {potrf_problem(Checks(Potrf::name), a, info, options), options};
}

template <class Policy, Scalar T>
Call<Potrf, T, Policy> potrf_call(Input<T> a, Batch<T> l, int* info, const PotrfOptions& options) {
  return {potrf_problem(Checks(Potrf::name), a, l, info, options), common(options)};
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

/// Factors each Hermitian positive definite item of `a` in place: A = L L^H, or U^H U, in the triangle `options.uplo`.
///
/// `info[b]` becomes 0, or the 1-based index of item b's first pivot that is not positive and finite; that diagonal
/// entry is then NaN, and the block before it a valid factor. The work is put on `options.stream`.
///
/// `Policy` is `Automatic`, or the one `KernelChoice` to compile and run. Misuse throws `std::invalid_argument` before
/// anything is written, and a failure of CUDA throws `CudaError`.
template <class Policy = Automatic, Scalar T>
void potrf(Batch<T> a, Pointer<int> info, const Options& options = {}) {
  detail::potrf_call<Policy>(a, info.get(), options).run_on({{"a", a}, {"info", info.get(), a.count()}});
  if (a.rows() == 0) detail::clear<Policy>(info.get(), a.count(), options.stream);
}

/// The same out of place: the factor goes to `l`, which shares no memory with `a` and may differ from it in layout.
template <class Policy = Automatic, Scalar T>
void potrf(Input<T> a, Batch<T> l, Pointer<int> info, const PotrfOptions& options = {}) {
  detail::potrf_call<Policy>(a, l, info.get(), options).run_on({{"a", a}, {"l", l}, {"info", info.get(), a.count()}});
  if (a.rows() == 0) detail::clear<Policy>(info.get(), a.count(), options.stream);
}

/// The bytes of scratch that the same call of `potrf` would use. Its pointers may still be null.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] std::size_t potrf_workspace_size(Batch<T> a, Pointer<int> info, const Options& options = {}) {
  return detail::potrf_call<Policy>(a, info.get(), options).scratch_bytes();
}

template <class Policy = Automatic, Scalar T>
[[nodiscard]] std::size_t potrf_workspace_size(Input<T> a, Batch<T> l, Pointer<int> info,
                                               const PotrfOptions& options = {}) {
  return detail::potrf_call<Policy>(a, l, info.get(), options).scratch_bytes();
}

/// Which kernel the same call of `potrf` would run, and why. Its pointers may still be null.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] Explanation potrf_explain(Batch<T> a, Pointer<int> info, const Options& options = {}) {
  return detail::potrf_call<Policy>(a, info.get(), options).explain();
}

template <class Policy = Automatic, Scalar T>
[[nodiscard]] Explanation potrf_explain(Input<T> a, Batch<T> l, Pointer<int> info, const PotrfOptions& options = {}) {
  return detail::potrf_call<Policy>(a, l, info.get(), options).explain();
}

/// The spellings of `candidates<Potrf, T>()`.
template <Scalar T>
[[nodiscard]] constexpr std::span<const std::string_view> potrf_choices() {
  return detail::spellings(candidates<Potrf, T>());
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol
