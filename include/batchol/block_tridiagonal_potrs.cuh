// Solves with the factors of block tridiagonal matrices.
#pragma once

#include <cstdint>

#include <batchol/ops/block_tridiagonal/host.hpp>
#include <batchol/ops/block_tridiagonal_potrs/candidates.cuh>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Replaces each system's right-hand sides B by A^-1 B, from the factor that `block_tridiagonal_potrf` left in `d` and
/// `e`. `b` has an item for each item of `d`.
template <class Policy = Automatic, Scalar T>
void block_tridiagonal_potrs(detail::Input<T> d, detail::Input<T> e, Batch<T> b, std::int64_t blocks,
                             const Options& options = {}) {
  detail::call<BlockTridiagonalPotrs, Policy>(options, d, e, b, blocks).run();
}

BATCHOL_DETAIL_COMPANIONS(block_tridiagonal_potrs, BlockTridiagonalPotrs, (Scalar T),
                          (detail::Input<T> d, detail::Input<T> e, Batch<T> b, std::int64_t blocks,
                           const Options& options = {}),
                          (d, e, b, blocks))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
