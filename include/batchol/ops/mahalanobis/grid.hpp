// The shapes on which mahalanobis is tuned.
#pragma once

#include <cstddef>
#include <vector>

#include <batchol/ops/trsm/grid.hpp>

namespace batchol::detail {

/// mahalanobis has a choice only while the triangle fits on chip.
struct MahalanobisGrid : SolveGrid {
  static std::vector<Cell> cells(std::size_t scalar_bytes) {
    std::vector<Cell> cells = solve_tuning_grid(scalar_bytes, {4, 16, 48, 128, 256}, {1, 4, 16, 64, 512});
    for (const std::int64_t n : {4, 16, 48, 128}) cells.push_back({0, n, 1 << 16, 1});
    return cells;
  }
};

}  // namespace batchol::detail
