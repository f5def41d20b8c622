// The kernels that automatic selection has for least_squares.
#pragma once

#include <batchol/ops/least_squares/composed.cuh>
#include <batchol/ops/least_squares/cta.cuh>
#include <batchol/ops/least_squares/tiny.cuh>
#include <batchol/select/registry.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<LeastSquares, T> : WithoutTables {
  static constexpr auto choices() { return ChoiceList<Tiny, Cta, Composed>{}; }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
