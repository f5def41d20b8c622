// Batched updates and downdates of Cholesky factors.
#pragma once

#include <batchol/ops/potrf_update/candidates.cuh>
#include <batchol/ops/potrf_update/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Replaces each factor L of `l`, in the triangle `options.uplo`, by that of L L^H + X X^H, or with `options.downdate`
/// of L L^H - X X^H. X is the n x k item of `x` for either triangle, and is not changed. An update accepts a singular
/// L.
///
/// `info[b]` becomes 0, or the 1-based index of the first diagonal entry of the result that is not positive and finite.
/// A failed downdate makes that entry NaN, and leaves the block before it a valid factor.
template <class Policy = Automatic, Scalar T>
void potrf_update(Batch<T> l, detail::Input<T> x, Pointer<int> info, const UpdateOptions& options = {}) {
  detail::call<PotrfUpdate, Policy>(options, l, x, info).run();
}

BATCHOL_DETAIL_COMPANIONS(potrf_update, PotrfUpdate, (Scalar T),
                          (Batch<T> l, detail::Input<T> x, Pointer<int> info, const UpdateOptions& options = {}),
                          (l, x, info))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
