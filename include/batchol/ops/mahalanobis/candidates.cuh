// The kernels that automatic selection has for mahalanobis, and their measured tables.
#pragma once

#include <array>

#include <batchol/ops/mahalanobis/composed.cuh>
#include <batchol/ops/mahalanobis/resident.cuh>
#include <batchol/select/registry.hpp>
#include <batchol/tuned/mahalanobis.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<Mahalanobis, T> {
  static constexpr auto choices() { return ChoiceList<Resident<1>, Resident<8>, Resident<32>, Composed>{}; }
  static constexpr std::array shipped_tables = mahalanobis_tables<T>;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
