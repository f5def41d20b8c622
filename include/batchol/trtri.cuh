// Batched inverses of triangles.
#pragma once

#include <batchol/ops/trtri/candidates.cuh>
#include <batchol/ops/trtri/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Replaces the triangle `options.uplo` of each item of `l` by its inverse.
///
/// `info[b]` becomes 0, or the 1-based index of item b's first diagonal entry that is zero or not finite; that item
/// stays as it was.
template <class Policy = Automatic, Scalar T>
void trtri(Batch<T> l, Pointer<int> info, const TrtriOptions& options = {}) {
  detail::call<Trtri, Policy>(options, l, info).run();
}

BATCHOL_DETAIL_COMPANIONS(trtri, Trtri, (Scalar T), (Batch<T> l, Pointer<int> info, const TrtriOptions& options = {}),
                          (l, info))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
