// The kernels that automatic selection has for least_squares, and their measured tables.
#pragma once

#include <array>

#include <batchol/ops/least_squares/composed.cuh>
#include <batchol/ops/least_squares/cta.cuh>
#include <batchol/ops/least_squares/tiny.cuh>
#include <batchol/select/registry.hpp>
#include <batchol/tuned/least_squares.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<LeastSquares, T> {
  static constexpr auto choices() { return ChoiceList<Tiny, Cta, Composed>{}; }
  static constexpr std::array shipped_tables = least_squares_tables<T>;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
