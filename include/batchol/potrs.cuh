// Batched solves with Cholesky factors.
#pragma once

#include <batchol/ops/potrs/candidates.cuh>
#include <batchol/ops/trsm/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Replaces each item B of `b` by the X with A X = B, where the item of `l` is A's factor as `potrf` left it, in the
/// triangle `options.uplo`. One item of `l` may serve all of `b`.
template <class Policy = Automatic, Scalar T>
void potrs(detail::Input<T> l, Batch<T> b, const Options& options = {}) {
  detail::call<Potrs, Policy>(options, l, b).run();
}

BATCHOL_DETAIL_COMPANIONS(potrs, Potrs, (Scalar T), (detail::Input<T> l, Batch<T> b, const Options& options = {}),
                          (l, b))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
