// The shapes on which the inverses are tuned.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <batchol/select/keys.hpp>

namespace batchol::detail {

/// The largest batch that is tuned: 1 GiB.
constexpr std::int64_t largest_inverse_batch(std::int64_t n, std::size_t scalar_bytes) {
  return static_cast<std::int64_t>((std::size_t{1} << 30) / scalar_bytes) / n / n;
}

inline std::vector<Cell> inverse_tuning_grid(std::size_t scalar_bytes) {
  std::vector<Cell> cells;
  for (const std::int64_t n : {4, 8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 2048, 4096, 8192}) {
    const std::int64_t largest = largest_inverse_batch(n, scalar_bytes);
    for (const std::int64_t batch : {1, 8, 32, 128, 256, 512, 2048, 16384}) {
      cells.push_back({n, std::min(batch, largest)});
      if (batch >= largest) break;
    }
  }
  return cells;
}

struct InverseGrid {
  static std::vector<Cell> cells(std::size_t scalar_bytes) { return inverse_tuning_grid(scalar_bytes); }
  static bool holds(const Cell& cell, std::size_t scalar_bytes) {
    return cell[1] <= largest_inverse_batch(cell[0], scalar_bytes);
  }
};

}  // namespace batchol::detail
