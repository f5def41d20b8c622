// The kernels that automatic selection has for both inverses.
#pragma once

#include <batchol/ops/trtri/cta.cuh>
#include <batchol/ops/trtri/dataflow.cuh>
#include <batchol/ops/trtri/tiled.cuh>
#include <batchol/ops/trtri/tiny.cuh>
#include <batchol/select/registry.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
constexpr auto inverse_choices() {
  constexpr auto tiles =
      list_for<T>(ChoiceList<Tiled<1, 32>, Tiled<2, 32>, Tiled<4, 64>, Tiled<8, 64>>{},
                  ChoiceList<Tiled<4, 32>, Tiled<4, 64>, Tiled<8, 64>>{}, ChoiceList<Tiled<2, 32>, Tiled<4, 64>>{},
                  ChoiceList<Tiled<2, 32>, Tiled<4, 32>, Tiled<8, 32>>{});
  return ChoiceList<Tiny, Cta>{} + tiles + ChoiceList<TiledFma<4, 32>>{} + only_if<sizeof(T) == 8, Dataflow<2, 32>>() +
         ChoiceList<LargeDataflow<T>>{};
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
