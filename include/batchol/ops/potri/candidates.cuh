// The kernels that automatic selection has for potri, and their measured tables.
#pragma once

#include <batchol/ops/potri/spec.hpp>
#include <batchol/ops/trtri/choices.cuh>
#include <batchol/tuned/potri.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<Potri, T> {
  static constexpr auto choices() { return inverse_choices<T>(); }
  static constexpr std::array shipped_tables = potri_tables<T>;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
