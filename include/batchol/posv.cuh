// Batched factorization and solve in one call.
#pragma once

#include <batchol/ops/posv/candidates.cuh>
#include <batchol/ops/posv/host.hpp>
#include <batchol/potrf.cuh>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// `potrf(a, info)` and then `potrs(a, b)`, except that a failed item's right-hand sides stay as they were.
template <class Policy = Automatic, Scalar T>
void posv(Batch<T> a, Batch<T> b, Pointer<int> info, const Options& options = {}) {
  detail::call<Posv, Policy>(options, a, b, info).run();
}

BATCHOL_DETAIL_COMPANIONS(posv, Posv, (Scalar T),
                          (Batch<T> a, Batch<T> b, Pointer<int> info, const Options& options = {}), (a, b, info))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
