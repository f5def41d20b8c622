// Solves block tridiagonal systems, by whichever order of elimination is fastest.
#pragma once

#include <cstdint>

#include <batchol/ops/block_tridiagonal_posv/candidates.cuh>
#include <batchol/ops/block_tridiagonal_posv/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Replaces each system's right-hand sides B by A^-1 B. The operands are those of `block_tridiagonal_potrf` and
/// `block_tridiagonal_potrs`, but `d` and `e` are left unspecified.
///
/// A system's `info` is 0, or the 1-based row of some bad pivot. Then its right-hand sides stay as they were.
template <class Policy = Automatic, Scalar T>
void block_tridiagonal_posv(Batch<T> d, Batch<T> e, Batch<T> b, std::int64_t blocks, Pointer<int> info,
                            const Options& options = {}) {
  detail::call<BlockTridiagonalPosv, Policy>(options, d, e, b, blocks, info).run();
}

BATCHOL_DETAIL_COMPANIONS(block_tridiagonal_posv, BlockTridiagonalPosv, (Scalar T),
                          (Batch<T> d, Batch<T> e, Batch<T> b, std::int64_t blocks, Pointer<int> info,
                           const Options& options = {}),
                          (d, e, b, blocks, info))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
