// The one kernel that automatic selection has for a reduction.
#pragma once

#include <batchol/ops/reduce/cta.cuh>
#include <batchol/ops/reduce/host.hpp>
#include <batchol/select/registry.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Operation Op, Datum T>
  requires ReductionOperation<Op>
struct Candidates<Op, T> : WithoutTables {
  static constexpr auto choices() { return ChoiceList<Cta>{}; }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
