// The shapes on which least_squares is tuned.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <batchol/select/keys.hpp>

namespace batchol::detail {

struct FitGrid {
  /// Only `Composed` takes more rows than these.
  static std::vector<Cell> cells(std::size_t scalar_bytes) {
    std::vector<Cell> cells;
    for (const std::int64_t n : {3, 5, 8, 20, 52, 124, 188}) {
      for (const std::int64_t rows : {16, 64, 256, 768, 2048}) {
        if (rows < 3 * n) continue;
        for (const std::int64_t nrhs : {1, 4}) {
          for (const std::int64_t batch : {4, 128, 2048, 32768})
            cells.push_back({n, rows, nrhs, std::min(batch, largest_batch(rows * (n + nrhs), scalar_bytes))});
        }
      }
    }
    cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
    return cells;
  }

  static bool holds(const Cell& cell, std::size_t scalar_bytes) {
    return cell[3] <= largest_batch(cell[1] * (cell[0] + cell[2]), scalar_bytes);
  }

 private:
  /// 1 GiB.
  static std::int64_t largest_batch(std::int64_t elements, std::size_t scalar_bytes) {
    return static_cast<std::int64_t>((std::size_t{1} << 30) / scalar_bytes) / elements;
  }
};

}  // namespace batchol::detail
