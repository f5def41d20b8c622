// Batched Cholesky factorization.
#pragma once

#include <batchol/ops/potrf/candidates.cuh>
#include <batchol/ops/potrf/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Factors each Hermitian positive definite item of `a` in place: A = L L^H, or U^H U, in the triangle `options.uplo`.
///
/// `info[b]` becomes 0, or the 1-based index of item b's first pivot that is not positive and finite; that diagonal
/// entry is then NaN, and the block before it a valid factor. The work is put on `options.stream`.
///
/// `Policy` is `Automatic`, or the one `KernelChoice` to compile and run. Misuse throws `std::invalid_argument` before
/// anything is written, and a failure of CUDA throws `CudaError`.
template <class Policy = Automatic, Scalar T>
void potrf(Batch<T> a, Pointer<int> info, const Options& options = {}) {
  detail::call<Potrf, Policy>(options, a, info).run();
}

BATCHOL_DETAIL_COMPANIONS(potrf, Potrf, (Scalar T), (Batch<T> a, Pointer<int> info, const Options& options = {}),
                          (a, info))

/// The same out of place: the factor goes to `l`, which shares no memory with `a` and may differ from it in layout.
template <class Policy = Automatic, Scalar T>
void potrf(detail::Input<T> a, Batch<T> l, Pointer<int> info, const PotrfOptions& options = {}) {
  detail::call<Potrf, Policy>(options, a, l, info).run();
}

BATCHOL_DETAIL_QUERIES(potrf, Potrf, (Scalar T),
                       (detail::Input<T> a, Batch<T> l, Pointer<int> info, const PotrfOptions& options = {}),
                       (a, l, info))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
