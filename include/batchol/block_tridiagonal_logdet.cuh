// Log-determinants of block tridiagonal matrices, by whichever order of elimination is fastest.
#pragma once

#include <cstdint>

#include <batchol/ops/block_tridiagonal_logdet/candidates.cuh>
#include <batchol/ops/block_tridiagonal_logdet/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Sets `out` to log det A for each system. The operands and `info` are those of `block_tridiagonal_posv`, so `d` and
/// `e` are left unspecified. A system that fails gets NaN.
template <class Policy = Automatic, Scalar T>
void block_tridiagonal_logdet(Batch<T> d, Batch<T> e, std::int64_t blocks, detail::RealOutputFor<T> out,
                              Pointer<int> info, const Options& options = {}) {
  detail::call<BlockTridiagonalLogdet, Policy>(options, d, e, blocks, out, info).run();
}

BATCHOL_DETAIL_COMPANIONS(block_tridiagonal_logdet, BlockTridiagonalLogdet, (Scalar T),
                          (Batch<T> d, Batch<T> e, std::int64_t blocks, detail::RealOutputFor<T> out, Pointer<int> info,
                           const Options& options = {}),
                          (d, e, blocks, out, info))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
