// The kernels that automatic selection has for both inverses.
#pragma once

#include <batchol/ops/trtri/cta.cuh>
#include <batchol/ops/trtri/dataflow.cuh>
#include <batchol/ops/trtri/tiled.cuh>
#include <batchol/ops/trtri/tiny.cuh>
#include <batchol/select/menu.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
constexpr auto inverse_choices() {
  constexpr ChoiceList<Tiny, Cta, Tiled<2, 32>, Tiled<4, 32>> common;
  if constexpr (sizeof(T) <= 8) {
    return common + ChoiceList<Tiled<4, 64>, Tiled<8, 64>, TiledFma<4, 32>>{} + dataflow_choices<T>();
  } else {
    return common + ChoiceList<Tiled<8, 32>, TiledFma<4, 32>>{} + dataflow_choices<T>();
  }
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
