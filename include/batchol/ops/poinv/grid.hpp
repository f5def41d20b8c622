// The shapes on which poinv is tuned.
#pragma once

#include <cstddef>
#include <vector>

#include <batchol/ops/trtri/grid.hpp>

namespace batchol::detail {

/// poinv has a choice only where it can fuse.
struct PoinvGrid : InverseGrid {
  static std::vector<Cell> cells(std::size_t scalar_bytes) {
    std::vector<Cell> cells = inverse_tuning_grid(scalar_bytes);
    std::erase_if(cells, [](const Cell& cell) { return cell[0] > 384; });
    return cells;
  }
};

}  // namespace batchol::detail
