// The kernels that automatic selection has for block_tridiagonal_posv, and their measured tables.
#pragma once

#include <array>

#include <batchol/ops/block_tridiagonal_posv/composed.cuh>
#include <batchol/ops/block_tridiagonal_posv/cyclic.cuh>
#include <batchol/ops/block_tridiagonal_posv/walks.cuh>
#include <batchol/select/registry.hpp>
#include <batchol/tuned/block_tridiagonal_posv.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<BlockTridiagonalPosv, T> {
  static constexpr auto choices() { return ChoiceList<Tiny, Cta, Composed, Cyclic, ComposedCyclic>{}; }

  static constexpr std::array shipped_tables = block_tridiagonal_posv_tables<T>;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
