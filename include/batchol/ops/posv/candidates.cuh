// The kernels that automatic selection has for posv, and their measured tables.
#pragma once

#include <array>

#include <batchol/ops/posv/composed.cuh>
#include <batchol/ops/posv/cta.cuh>
#include <batchol/ops/posv/thread.cuh>
#include <batchol/ops/posv/tiny.cuh>
#include <batchol/ops/posv/warp_tasks.cuh>
#include <batchol/select/registry.hpp>
#include <batchol/tuned/posv.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<Posv, T> {
  static constexpr auto choices() { return ChoiceList<Tiny, Thread, Cta, WarpTasks, Composed>{}; }
  static constexpr std::array shipped_tables = posv_tables<T>;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
