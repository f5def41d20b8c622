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
#include <batchol/select/menu.hpp>
#include <batchol/tuned/potrf.hpp>

#ifdef BATCHOL_WITH_CUSOLVER
#include <batchol/ops/potrf/vendor.cuh>
#endif

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<Potrf, T> {
  static constexpr auto in_panels() {
    if constexpr (std::same_as<T, float>) {
      return ChoiceList<Lpanel<8>, Lpanel<16>, Tiled<4, 64>, Tiled<8, 64>>{};
    } else if constexpr (std::same_as<T, double>) {
      return ChoiceList<Lpanel<8>, Tiled<4, 64>, Tiled<8, 64>>{};
    } else if constexpr (sizeof(T) == 8) {
      return ChoiceList<Lpanel<8>, Tiled<4, 32>, Tiled<4, 64>>{};
    } else {
      return ChoiceList<Lpanel<8>, Tiled<2, 32>, Tiled<4, 32>, Tiled<8, 32>>{};
    }
  }

  static constexpr auto choices() {
    return with_vendor(ChoiceList<Tiny, Thread, Cta, WarpTasks>{} + in_panels() + ChoiceList<Blocked<2, 32>>{} +
                       dataflow_choices<T>() + ChoiceList<Resident<8>, TiledFma<4, 32>, Composed>{});
  }
  static constexpr std::array shipped_tables = potrf_tables<T>;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
