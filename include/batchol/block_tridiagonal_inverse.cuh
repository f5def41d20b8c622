// The blocks of a block tridiagonal matrix's inverse that lie where its own do: a smoother's covariances.
#pragma once

#include <cstdint>

#include <batchol/ops/block_tridiagonal_inverse/candidates.cuh>
#include <batchol/ops/block_tridiagonal_inverse/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Replaces `d` and `e` by the blocks of A^-1 in the same places. The operands and `info` are those of
/// `block_tridiagonal_posv`. The blocks of a system that fails are left unspecified.
template <class Policy = Automatic, Scalar T>
void block_tridiagonal_inverse(Batch<T> d, Batch<T> e, std::int64_t blocks, Pointer<int> info,
                               const PotriOptions& options = {}) {
  detail::call<BlockTridiagonalInverse, Policy>(options, d, e, blocks, info).run();
}

BATCHOL_DETAIL_COMPANIONS(block_tridiagonal_inverse, BlockTridiagonalInverse, (Scalar T),
                          (Batch<T> d, Batch<T> e, std::int64_t blocks, Pointer<int> info,
                           const PotriOptions& options = {}),
                          (d, e, blocks, info))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
