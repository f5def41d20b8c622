// The kernels that automatic selection has for pstrf.
#pragma once

#include <batchol/ops/pstrf/blocked.cuh>
#include <batchol/ops/pstrf/cta.cuh>
#include <batchol/ops/pstrf/tiny.cuh>
#include <batchol/select/registry.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<Pstrf, T> : WithoutTables {
  static constexpr auto choices() { return ChoiceList<Tiny, Cta, Blocked<2, 32>>{}; }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
