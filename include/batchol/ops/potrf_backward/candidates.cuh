// The kernels that automatic selection has for potrf_backward.
#pragma once

#include <batchol/ops/potrf_backward/composed.cuh>
#include <batchol/ops/potrf_backward/cta.cuh>
#include <batchol/ops/potrf_backward/thread.cuh>
#include <batchol/select/registry.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<PotrfBackward, T> : WithoutTables {
  static constexpr auto choices() { return ChoiceList<Thread, Cta, Composed>{}; }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
