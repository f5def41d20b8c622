// block_tridiagonal_posv's declaration.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <batchol/ops/block_tridiagonal/spec.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// Factoring and solving block tridiagonal systems in one call, as the first argument of `BATCHOL_INSTANTIATE` and
/// `candidates`.
struct BlockTridiagonalPosv : detail::TridiagonalSpec {
  static constexpr std::string_view name = "block_tridiagonal_posv";

  /// Cyclic reduction does a few times the work of a walk, but a walk may take hundreds of times as long.
  static constexpr std::array last_resort = {Cyclic::name, ComposedCyclic::name, Cta::name, Composed::name};

  template <Scalar T>
  static detail::Request<BlockTridiagonalPosv, T> check(Batch<T> d, Batch<T> e, Batch<T> b, std::int64_t blocks,
                                                        Pointer<int> info, const Options& options) {
    const Problem<T> problem = with_rhs(name, written_matrix_of(name, d, e, blocks, info.get(), options), b);
    return {problem, {{{"d", d}, {"e", e}, {"b", b}, {"info", info.get(), problem.count()}}}};
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
