// The kernels that automatic selection has for block_tridiagonal_potrf, and their measured tables.
#pragma once

#include <array>

#include <batchol/ops/block_tridiagonal/composed.cuh>
#include <batchol/ops/block_tridiagonal/cta.cuh>
#include <batchol/ops/block_tridiagonal/tiny.cuh>
#include <batchol/ops/block_tridiagonal_potrf/scan.cuh>
#include <batchol/select/registry.hpp>
#include <batchol/tuned/block_tridiagonal_potrf.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<BlockTridiagonalPotrf, T> {
  static constexpr auto choices() { return ChoiceList<Tiny, Cta, Composed, Scan>{}; }

  static constexpr std::array shipped_tables = block_tridiagonal_potrf_tables<T>;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
