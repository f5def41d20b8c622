// The shapes on which posv is tuned.
#pragma once

#include <cstddef>
#include <vector>

#include <batchol/ops/trsm/grid.hpp>

namespace batchol::detail {

/// posv has a choice only where it can fuse. Its kernels trade places between multiples of a tile.
struct PosvGrid : SolveGrid {
  static std::vector<Cell> cells(std::size_t scalar_bytes) {
    return solve_tuning_grid(scalar_bytes, {2, 4, 8, 16, 32, 48, 64, 80, 96, 112, 128, 160, 192, 256},
                             {1, 2, 4, 8, 32, 128});
  }
};

}  // namespace batchol::detail
