// The shapes on which potrf_update is tuned.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <batchol/select/keys.hpp>

namespace batchol::detail {

struct UpdateGrid {
  /// The counts of vectors lie on both sides of each kernel's width.
  static std::vector<Cell> cells(std::size_t scalar_bytes) {
    std::vector<Cell> cells;
    for (const std::int64_t n : {8, 32, 64, 192, 768, 2048}) {
      for (const std::int64_t vectors : {1, 2, 4, 8, 13, 32}) {
        for (const std::int64_t batch : {4, 256, 16384})
          cells.push_back({n, vectors, std::min(batch, largest_batch(n, scalar_bytes))});
      }
    }
    cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
    return cells;
  }

  static bool holds(const Cell& cell, std::size_t scalar_bytes) {
    return cell[2] <= largest_batch(cell[0], scalar_bytes);
  }

 private:
  /// 1 GiB.
  static std::int64_t largest_batch(std::int64_t n, std::size_t scalar_bytes) {
    return static_cast<std::int64_t>((std::size_t{1} << 30) / scalar_bytes) / n / n;
  }
};

}  // namespace batchol::detail
