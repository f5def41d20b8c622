// Solves in which many items have one factor.
#pragma once

#include <cstdint>

#include <batchol/ops/trsm/problem.hpp>
#include <batchol/select/operation.hpp>

namespace batchol::detail {

/// Items that share a factor become the columns of one wide item, or failing that of as few as they have columns. The
/// factor is then read once for many.
template <Scalar T>
struct Rewrite<SolveProblem<T>> {
  static void apply(SolveProblem<T>& problem) {
    const Geometry& l = BatchAccess::geometry(problem.l);
    const Geometry& b = BatchAccess::geometry(problem.b);
    const bool repeated = l.stride == 0 && !l.pointer_array && !is_mixed(problem.l) && problem.info == nullptr;
    if (b.empty() || b.count == 1 || b.pointer_array || (l.count > 1 && !repeated)) return;

    const std::int64_t down = b.layout == Layout::col_major ? b.step : b.ld;
    const std::int64_t across = b.layout == Layout::col_major ? b.ld : b.step;
    const auto regroup = [&](std::int64_t cols, std::int64_t col_stride, std::int64_t count, std::int64_t stride) {
      const bool by_columns = down <= col_stride;
      const Geometry wide = {b.rows,
                             cols,
                             count,
                             by_columns ? col_stride : down,
                             stride,
                             by_columns ? down : col_stride,
                             by_columns ? Layout::col_major : Layout::row_major,
                             false};
      problem.l = problem.l.slice(0, 1);
      problem.b = BatchAccess::make<T>(BatchAccess::address(problem.b), wide);
    };
    if (b.cols == 1 || across == b.count * b.stride) return regroup(b.cols * b.count, b.stride, 1, 0);
    if (b.stride == b.cols * across) return regroup(b.cols * b.count, across, 1, 0);
    if (b.cols < warp_columns && b.cols < b.count) regroup(b.count, b.stride, b.cols, across);
  }

  /// An item with this many right-hand sides keeps a warp busy by itself.
  static constexpr std::int64_t warp_columns = 32;
};

}  // namespace batchol::detail
