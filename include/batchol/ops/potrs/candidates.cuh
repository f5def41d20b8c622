// The kernels that automatic selection has for potrs, and their measured tables.
#pragma once

#include <batchol/ops/potrs/spec.hpp>
#include <batchol/ops/trsm/choices.cuh>
#include <batchol/tuned/potrs.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<Potrs, T> {
  static constexpr auto choices() { return solve_choices<T>(); }
  static constexpr std::array shipped_tables = potrs_tables<T>;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
