// Batched triangular solves.
#pragma once

#include <batchol/ops/trsm/candidates.cuh>
#include <batchol/ops/trsm/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Replaces each item B of `b` by the X with T X = B, or X T = B, where T is the triangle `options.uplo` of the item of
/// `l`, or its adjoint. One item of `l` may serve all of `b`. T may be any triangle, with a complex diagonal too.
template <class Policy = Automatic, Scalar T>
void trsm(detail::Input<T> l, Batch<T> b, const TrsmOptions& options = {}) {
  detail::call<Trsm, Policy>(options, l, b).run();
}

BATCHOL_DETAIL_COMPANIONS(trsm, Trsm, (Scalar T), (detail::Input<T> l, Batch<T> b, const TrsmOptions& options = {}),
                          (l, b))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
