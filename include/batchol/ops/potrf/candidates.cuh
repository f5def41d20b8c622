// The kernels that automatic selection has for potrf, and their measured tables.
#pragma once

#include <array>
#include <concepts>

#include <batchol/ops/potrf/blocked.cuh>
#include <batchol/ops/potrf/composed.cuh>
#include <batchol/ops/potrf/cta.cuh>
#include <batchol/ops/potrf/dataflow.cuh>
#include <batchol/ops/potrf/lpanel.cuh>
#include <batchol/ops/potrf/resident.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/ops/potrf/thread.cuh>
#include <batchol/ops/potrf/tiled.cuh>
#include <batchol/ops/potrf/tiny.cuh>
#include <batchol/ops/potrf/warp_tasks.cuh>
#include <batchol/select/registry.hpp>
#include <batchol/tuned/potrf.hpp>

#ifdef BATCHOL_WITH_CUSOLVER
#include <batchol/ops/potrf/vendor.cuh>
#endif

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<Potrf, T> {
  static constexpr auto choices() {
    constexpr auto tiles =
        list_for<T>(ChoiceList<Tiled<4, 64>>{}, ChoiceList<Tiled<4, 64>>{}, ChoiceList<Tiled<4, 32>, Tiled<4, 64>>{},
                    ChoiceList<Tiled<4, 32>, Tiled<8, 32>>{});
    return with_vendor(ChoiceList<Tiny, Thread, Cta, WarpTasks, Lpanel<8>>{} +
                       only_if<std::same_as<T, float>, Lpanel<16>>() + tiles + ChoiceList<Blocked<2, 32>>{} +
                       only_if<sizeof(T) == 8, Dataflow<2, 32>>() +
                       ChoiceList<LargeDataflow<T>, Resident<8>, TiledFma<4, 32>, Composed>{});
  }

  static constexpr std::array shipped_tables = potrf_tables<T>;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
