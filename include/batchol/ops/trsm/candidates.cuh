// The kernels that automatic selection has for trsm, and their measured tables.
#pragma once

#include <batchol/ops/trsm/choices.cuh>
#include <batchol/ops/trsm/spec.hpp>
#include <batchol/tuned/trsm.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<Trsm, T> {
  static constexpr auto choices() { return solve_choices<T>(); }
  static constexpr std::array shipped_tables = trsm_tables<T>;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
