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
#include <batchol/select/registry.hpp>

#ifdef BATCHOL_WITH_CUSOLVER
#include <batchol/ops/trsm/vendor.cuh>
#endif

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
constexpr auto solve_choices() {
  constexpr bool widest = sizeof(T) == 16;
  constexpr auto sweeps = ChoiceList<Sweep<1, 1>>{} + only_if<widest, Sweep<2, 1>>() + ChoiceList<Sweep<4, 1>>{} +
                          only_if<!widest, Sweep<8, 1>>() + only_if<!std::same_as<T, double>, Sweep<1, 4>>() +
                          ChoiceList<Sweep<2, 4>, Sweep<4, 4>>{} + only_if<!widest, Sweep<8, 4>>();
  constexpr auto tiles = ChoiceList<Tiled<1, 32>>{} + only_if<sizeof(T) == 8, Tiled<2, 32>>() +
                         ChoiceList<Tiled<4, widest ? 32 : 64>, TiledFma<2, 32>>{};
  return with_vendor(ChoiceList<Tiny, Thread, Resident<1>, Resident<8>, Resident<32>, Cta>{} + sweeps + tiles +
                     ChoiceList<Wavefront<4, 1>, Wavefront<4, 4>, Dataflow<2, 32>, LargeDataflow<T>>{});
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
