// The kernels that automatic selection has for potrf_update, and their measured tables.
#pragma once

#include <array>

#include <batchol/ops/potrf_update/sweep.cuh>
#include <batchol/ops/potrf_update/tiny.cuh>
#include <batchol/ops/potrf_update/wavefront.cuh>
#include <batchol/select/registry.hpp>
#include <batchol/tuned/potrf_update.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<PotrfUpdate, T> {
  static constexpr auto choices() {
    return ChoiceList<Tiny, Sweep<1, 1>, Sweep<1, 4>, Sweep<1, 16>, Wavefront<1, 1>, Wavefront<1, 8>>{};
  }
  static constexpr std::array shipped_tables = potrf_update_tables<T>;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
