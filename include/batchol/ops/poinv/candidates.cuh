// The kernels that automatic selection has for poinv, and their measured tables.
#pragma once

#include <array>

#include <batchol/ops/poinv/composed.cuh>
#include <batchol/ops/poinv/tiny.cuh>
#include <batchol/ops/poinv/warp_tasks.cuh>
#include <batchol/select/registry.hpp>
#include <batchol/tuned/poinv.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<Poinv, T> {
  static constexpr auto choices() { return ChoiceList<Tiny, WarpTasks, Composed>{}; }
  static constexpr std::array shipped_tables = poinv_tables<T>;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
