// Batched Cholesky factorization.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

#include <batchol/core/checks.hpp>
#include <batchol/core/options.hpp>
#include <batchol/core/pointer.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/potrf/candidates.cuh>
#include <batchol/ops/potrf/host.hpp>
#include <batchol/runtime/stream_memory.hpp>
#include <batchol/select/call.hpp>

namespace batchol {
namespace detail::inline BATCHOL_DETAIL_BUILD {

/// Checks everything but the pointers, which sizing and explaining do not need.
template <class Policy, Scalar T>
Call<Potrf, T, Policy> potrf_call(Batch<T> a, int* info, const Options& options, const Device* described = nullptr) {
  constexpr Checks check(Potrf::name);
  check.options(options);
  check.square("a", a);
  check.writable("a", a);
  return {{.a = options.uplo == Uplo::lower ? a : a.transposed(), .info = info, .stream = options.stream},
          options,
          described};
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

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
  const auto call = detail::potrf_call<Policy>(a, info.get(), options);
  const std::size_t info_bytes = sizeof(int) * a.count();
  constexpr detail::Checks check(Potrf::name);
  check.pointer("a", a);
  if (a.count() > 0) check.pointer("info", info.get(), sizeof(int));
  check.apart("info", info.get(), info_bytes, "a", a);
  check.scratch_apart(options.scratch, "a", a);
  check.scratch_apart(options.scratch, "info", info.get(), info_bytes);
  call.run();

  if (a.rows() > 0 || a.count() == 0) return;
  // Items of order 0 need no kernel, and have all succeeded.
  if constexpr (HostChoice<Policy>) {
    std::fill_n(info.get(), a.count(), 0);
  } else {
    detail::clear_async(info.get(), info_bytes, options.stream);
  }
}

/// The bytes of scratch that the same call of `potrf` would use. Its pointers may still be null.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] std::size_t potrf_workspace_size(Batch<T> a, Pointer<int> info, const Options& options = {}) {
  return detail::potrf_call<Policy>(a, info.get(), options).scratch_bytes();
}

/// Which kernel the same call of `potrf` would run, and why. Its pointers may still be null.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] Explanation potrf_explain(Batch<T> a, Pointer<int> info, const Options& options = {}) {
  return detail::potrf_call<Policy>(a, info.get(), options).explain();
}

/// The spellings of `candidates<Potrf, T>()`.
template <Scalar T>
[[nodiscard]] constexpr std::span<const std::string_view> potrf_choices() {
  return detail::spellings(candidates<Potrf, T>());
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol

/// Compiles automatic `potrf`'s kernels for the scalar `T` into this source file, for the whole program to share.
#define BATCHOL_INSTANTIATE_POTRF(T) \
  template const batchol::detail::MenuOf<batchol::Potrf, T>& batchol::detail::automatic_menu<batchol::Potrf, T>()

/// Says that another source file, compiled with the same flags, has `BATCHOL_INSTANTIATE_POTRF(T)`.
#define BATCHOL_EXTERN_POTRF(T) extern BATCHOL_INSTANTIATE_POTRF(T)
