// The shapes on which the solves are tuned.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include <batchol/select/keys.hpp>

namespace batchol::detail {

/// The largest batch that is tuned, as a rule. It leaves even the least suited kernel done in milliseconds.
constexpr std::int64_t largest_solve_batch(std::int64_t n, std::int64_t nrhs, std::size_t scalar_bytes) {
  const auto column_bytes = static_cast<std::int64_t>(scalar_bytes) * n;
  return std::min((std::int64_t{1} << 29) / column_bytes / (n + nrhs),
                  (std::int64_t{1} << 36) / column_bytes / n / nrhs);
}

inline std::vector<Cell> solve_tuning_grid(std::size_t scalar_bytes, std::initializer_list<std::int64_t> orders,
                                           std::initializer_list<std::int64_t> columns = {1, 2, 4, 8, 16, 32, 64, 128,
                                                                                          512}) {
  std::vector<Cell> cells;
  for (const std::int64_t n : orders) {
    for (const std::int64_t nrhs : columns) {
      const std::int64_t largest = largest_solve_batch(n, nrhs, scalar_bytes);
      for (const std::int64_t batch : {8, 128, 512, 2048, 16384}) {
        cells.push_back({0, n, nrhs, std::min(batch, largest)});
        if (nrhs == 1 || (nrhs == 32 && n <= 64))
          cells.push_back({1, n, nrhs, std::min(batch, largest)});  // interleaved
        if (batch >= largest) break;
      }
      // With few right-hand sides an item may be a single warp, and it takes more items to fill a GPU.
      if (nrhs >= 8 && nrhs <= 64 && largest < 1024) cells.push_back({0, n, nrhs, 1024});
    }
  }
  return cells;
}

/// Few large matrices, and single ones with the many right-hand sides that a shared factor gets.
inline void add_few_and_wide(std::vector<Cell>& cells, std::int64_t scalar_bytes) {
  for (std::int64_t n = 4; n <= 8192; n *= 2) {
    for (const std::int64_t nrhs : {1, 4, 16, 64, 512, 4096, 1 << 16, 1 << 20}) {
      for (const std::int64_t batch : {1, 8, 64}) {
        const std::int64_t column_bytes = scalar_bytes * n * batch;
        const bool fits =
            column_bytes * (n + 8 * nrhs) <= std::int64_t{1} << 31 && column_bytes * n * nrhs <= std::int64_t{1} << 39;
        if (fits && (n > 512 ? batch == 1 || nrhs <= n : batch == 1 && (nrhs > 512 || n >= 64))) {
          cells.push_back({0, n, nrhs, batch});
        }
      }
    }
    if (n <= 512) cells.insert(cells.end(), {{0, n, 4096, 8}, {0, n, 16384, 1}, {0, n, 16384, 8}});
    // About here, the kernels that take a few columns at a time come to fill the GPU.
    if (n >= 512 && n <= 2048) cells.insert(cells.end(), {{0, n, 1024, 1}, {0, n, 1024, 2}, {0, n, 2048, 1}});
  }
}

struct SolveGrid {
  static std::vector<Cell> cells(std::size_t scalar_bytes) {
    std::vector<Cell> cells = solve_tuning_grid(scalar_bytes, {2, 4, 8, 16, 32, 64, 128, 256, 512});
    add_few_and_wide(cells, static_cast<std::int64_t>(scalar_bytes));
    const auto add_large_batch = [&](std::int64_t n, std::int64_t nrhs) {
      cells.push_back({0, n, nrhs, std::min<std::int64_t>(16384, largest_solve_batch(n, nrhs, scalar_bytes))});
    };
    // The largest batches of large orders all differ, so the tuner would add no row between them.
    for (const std::int64_t n : {91, 181, 362}) {
      for (const std::int64_t nrhs : {1, 4, 16, 32, 64, 128}) add_large_batch(n, nrhs);
    }
    // Kernels that take 32 columns at a time waste most just past 32, and the tuner adds no row along nrhs.
    for (const std::int64_t n : {16, 23, 32, 45, 64, 91, 128, 181}) add_large_batch(n, 40);
    return cells;
  }
  static bool holds(const Cell& cell, std::size_t scalar_bytes) {
    return cell[3] <= largest_solve_batch(cell[1], cell[2], scalar_bytes);
  }
};

}  // namespace batchol::detail
