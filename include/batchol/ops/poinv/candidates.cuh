// The kernels that automatic selection has for poinv.
#pragma once

#include <batchol/ops/poinv/composed.cuh>
#include <batchol/ops/poinv/cta.cuh>
#include <batchol/select/menu.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<Poinv, T> : WithoutTables {
  static constexpr auto choices() { return ChoiceList<Cta, Composed>{}; }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
