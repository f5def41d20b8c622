// Batched Cholesky factorization with pivoting, for semidefinite matrices.
#pragma once

#include <batchol/ops/pstrf/candidates.cuh>
#include <batchol/ops/pstrf/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Factors each Hermitian positive semidefinite item of `a` in place: P^T A P = L L^H, or U^H U, in the triangle
/// `options.uplo`. Each step takes the largest diagonal entry that is left, or the first such.
///
/// Row k of P^T A P is row `pivots[b * a.rows() + k]` of A, from 0. `rank[b]` becomes the number of columns of L; the
/// later ones are cleared. It becomes -1 if the factorization meets a value that is not finite, or leaves a diagonal
/// entry that is more negative than rounding explains.
template <class Policy = Automatic, Scalar T>
void pstrf(Batch<T> a, Pointer<int> pivots, Pointer<int> rank, const PstrfOptions& options = {}) {
  detail::call<Pstrf, Policy>(options, a, pivots, rank).run();
}

BATCHOL_DETAIL_COMPANIONS(pstrf, Pstrf, (Scalar T),
                          (Batch<T> a, Pointer<int> pivots, Pointer<int> rank, const PstrfOptions& options = {}),
                          (a, pivots, rank))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
