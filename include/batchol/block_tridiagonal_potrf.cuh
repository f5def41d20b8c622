// The Cholesky factorization of block tridiagonal matrices.
#pragma once

#include <cstdint>

#include <batchol/ops/block_tridiagonal/host.hpp>
#include <batchol/ops/block_tridiagonal_potrf/candidates.cuh>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Factors each system in place. `d` has its `blocks` diagonal blocks, one system after another. `e` has the `blocks` -
/// 1 whole blocks below the diagonal, or for `Uplo::upper` above it.
///
/// `info` has an entry for each system, as `potrf` would set it for the whole matrix.
template <class Policy = Automatic, Scalar T>
void block_tridiagonal_potrf(Batch<T> d, Batch<T> e, std::int64_t blocks, Pointer<int> info,
                             const Options& options = {}) {
  detail::call<BlockTridiagonalPotrf, Policy>(options, d, e, blocks, info).run();
}

BATCHOL_DETAIL_COMPANIONS(block_tridiagonal_potrf, BlockTridiagonalPotrf, (Scalar T),
                          (Batch<T> d, Batch<T> e, std::int64_t blocks, Pointer<int> info, const Options& options = {}),
                          (d, e, blocks, info))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
