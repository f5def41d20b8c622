// The kernels that automatic selection has for block_tridiagonal_potrf and block_tridiagonal_potrs.
#pragma once

#include <batchol/ops/block_tridiagonal/composed.cuh>
#include <batchol/ops/block_tridiagonal/cta.cuh>
#include <batchol/ops/block_tridiagonal/tiny.cuh>
#include <batchol/select/menu.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<BlockTridiagonalPotrf, T> : WithoutTables {
  static constexpr auto choices() { return ChoiceList<Tiny, Cta, Composed>{}; }
};

template <Scalar T>
struct Candidates<BlockTridiagonalPotrs, T> : WithoutTables {
  static constexpr auto choices() { return ChoiceList<Cta, Composed>{}; }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
