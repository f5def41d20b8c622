// The kernels that automatic selection has for both solves.
#pragma once

#include <batchol/ops/trsm/cta.cuh>
#include <batchol/ops/trsm/dataflow.cuh>
#include <batchol/ops/trsm/resident.cuh>
#include <batchol/ops/trsm/sweep.cuh>
#include <batchol/ops/trsm/thread.cuh>
#include <batchol/ops/trsm/tiled.cuh>
#include <batchol/ops/trsm/tiny.cuh>
#include <batchol/ops/trsm/wavefront.cuh>
#include <batchol/select/menu.hpp>

#ifdef BATCHOL_WITH_CUSOLVER
#include <batchol/ops/trsm/vendor.cuh>
#endif

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
constexpr auto widest_solve_tiles() {
  if constexpr (RealScalar<T>) {
    return ChoiceList<Tiled<4, 64>>{};
  } else if constexpr (sizeof(T) == 8) {
    return ChoiceList<Tiled<4, 32>, Tiled<4, 64>>{};
  } else {
    return ChoiceList<Tiled<4, 32>>{};
  }
}

template <Scalar T>
constexpr auto solve_choices() {
  constexpr ChoiceList<Tiny, Thread, Resident<1>, Resident<8>, Resident<32>, Cta, Sweep<1, 1>, Sweep<2, 1>, Sweep<4, 1>,
                       Sweep<8, 1>, Sweep<1, 4>, Sweep<2, 4>, Sweep<4, 4>, Sweep<8, 4>, Tiled<1, 32>, Tiled<2, 32>>
      common;
  return with_vendor(common + widest_solve_tiles<T>() +
                     ChoiceList<TiledFma<2, 32>, Wavefront<4, 1>, Wavefront<4, 4>>{} + dataflow_choices<T>());
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
