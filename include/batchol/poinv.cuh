// Batched inverses of positive definite matrices.
#pragma once

#include <batchol/ops/poinv/candidates.cuh>
#include <batchol/ops/poinv/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Replaces the triangle `options.uplo` of each Hermitian positive definite item of `a` by that of A^-1.
///
/// `info[b]` becomes what `potrf` gives. The result of an item that fails is NaN.
template <class Policy = Automatic, Scalar T>
void poinv(Batch<T> a, Pointer<int> info, const PoinvOptions& options = {}) {
  detail::call<Poinv, Policy>(options, a, info).run();
}

BATCHOL_DETAIL_COMPANIONS(poinv, Poinv, (Scalar T), (Batch<T> a, Pointer<int> info, const PoinvOptions& options = {}),
                          (a, info))

/// The same out of place: `inverse` shares no memory with `a`, and may differ from it in layout.
template <class Policy = Automatic, Scalar T>
void poinv(detail::Input<T> a, Batch<T> inverse, Pointer<int> info, const PoinvOptions& options = {}) {
  detail::call<Poinv, Policy>(options, a, inverse, info).run();
}

BATCHOL_DETAIL_QUERIES(poinv, Poinv, (Scalar T),
                       (detail::Input<T> a, Batch<T> inverse, Pointer<int> info, const PoinvOptions& options = {}),
                       (a, inverse, info))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
