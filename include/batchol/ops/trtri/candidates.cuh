// The kernels that automatic selection has for trtri, and their measured tables.
#pragma once

#include <batchol/ops/trtri/choices.cuh>
#include <batchol/ops/trtri/spec.hpp>
#include <batchol/tuned/trtri.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<Trtri, T> {
  static constexpr auto choices() { return inverse_choices<T>(); }
  static constexpr std::array shipped_tables = trtri_tables<T>;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
