// The shapes on which the calls on block tridiagonal systems are tuned.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <batchol/ops/block_tridiagonal/problem.hpp>
#include <batchol/select/keys.hpp>

namespace batchol::detail {

/// With each of `Columns` right-hand sides. A scan overtakes a walk only on long series.
template <bool Scans, std::int64_t... Columns>
struct TridiagonalGrid {
  static std::vector<Cell> cells(std::size_t scalar_bytes) {
    std::vector<Cell> cells;
    for (const std::int64_t n : {4, 8, 16, 32, 64, 160}) {
      for (std::int64_t blocks = 4; blocks <= (Scans && n <= 64 ? 2048 : 256); blocks *= 8) {
        for (const std::int64_t nrhs : {Columns...}) {
          for (const std::int64_t batch : {1, 32, 256, 2048})
            cells.push_back({n, blocks, nrhs, std::min(batch, largest_batch({n, blocks, nrhs}, scalar_bytes))});
        }
      }
    }
    cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
    return cells;
  }

  static bool holds(const Cell& cell, std::size_t scalar_bytes) { return cell[3] <= largest_batch(cell, scalar_bytes); }

 private:
  /// 2 GiB.
  static std::int64_t largest_batch(const Cell& cell, std::size_t scalar_bytes) {
    return static_cast<std::int64_t>((std::size_t{1} << 31) / scalar_bytes) / cell[1] / cell[0] /
           (2 * cell[0] + cell[2]);
  }
};

using TridiagonalPotrfGrid = TridiagonalGrid<true, 1>;
using TridiagonalPotrsGrid = TridiagonalGrid<true, 1, 32>;

/// A row with more right-hand sides than the fused kernels take says nothing of them.
using TridiagonalPosvGrid = TridiagonalGrid<false, 1, most_fused_columns, 32>;

}  // namespace batchol::detail
