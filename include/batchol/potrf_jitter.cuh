// Batched Cholesky factorization that mends barely indefinite matrices.
#pragma once

#include <batchol/ops/potrf_jitter/candidates.cuh>
#include <batchol/ops/potrf_jitter/host.hpp>
#include <batchol/potrf.cuh>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// `potrf` out of place. An item that fails is factored again with a growing shift s on its diagonal, until it succeeds
/// or the tries are spent. `info` is that of an item's last attempt, and `jitter` its s.
///
/// If the first attempt succeeds, s is 0 and the factor is bit for bit that of `potrf`. An item is not retried if its
/// diagonal is not finite, or if the shift is relative and the diagonal has no positive entry: then s is 0, and `info`
/// reports the failure.
template <class Policy = Automatic, Scalar T>
void potrf_jitter(detail::Input<T> a, Batch<T> l, Pointer<int> info, RealOutput<Real<T>> jitter,
                  const JitterOptions& options = {}) {
  detail::call<PotrfJitter, Policy>(options, a, l, info, jitter).run();
}

BATCHOL_DETAIL_COMPANIONS(potrf_jitter, PotrfJitter, (Scalar T),
                          (detail::Input<T> a, Batch<T> l, Pointer<int> info, RealOutput<Real<T>> jitter,
                           const JitterOptions& options = {}),
                          (a, l, info, jitter))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
