// Batched inverses from Cholesky factors.
#pragma once

#include <batchol/ops/potri/candidates.cuh>
#include <batchol/ops/trtri/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Replaces each factor of `l`, as `potrf` left it in the triangle `options.uplo`, by that triangle of A^-1.
///
/// `info[b]` becomes 0, or the 1-based index of item b's first diagonal entry that is zero or not finite, as a failed
/// factor's is; that item stays as it was.
template <class Policy = Automatic, Scalar T>
void potri(Batch<T> l, Pointer<int> info, const PotriOptions& options = {}) {
  detail::call<Potri, Policy>(options, l, info).run();
}

BATCHOL_DETAIL_COMPANIONS(potri, Potri, (Scalar T), (Batch<T> l, Pointer<int> info, const PotriOptions& options = {}),
                          (l, info))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
