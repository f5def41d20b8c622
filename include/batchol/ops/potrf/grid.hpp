// The shapes on which potrf is compared with other libraries, and tuned.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <batchol/ops/potrf/spec.hpp>
#include <batchol/select/keys.hpp>

namespace batchol::detail {

inline constexpr std::array<std::int64_t, 34> potrf_grid_orders = {
    1,  2,  3,   4,   6,   8,   12,  16,  20,  24,  28,  32,  36,  40,  48,  56,   64,
    80, 96, 112, 128, 160, 192, 224, 256, 288, 320, 384, 448, 512, 640, 768, 1024, 1280};

inline constexpr std::array<std::int64_t, 5> potrf_grid_batches = {128, 512, 2048, 8192, 32768};

/// A grid leaves out batches of more than 4 GiB.
constexpr bool fits_potrf_grid(std::int64_t n, std::int64_t batch, std::size_t scalar_bytes) {
  return static_cast<std::int64_t>((std::size_t{4} << 30) / scalar_bytes) / n / n >= batch;
}

/// The comparison's grid in both triangles, and around it: small batches, large orders, and many tiny items.
///
/// Times step up where an order starts a new tile, and where a batch starts a new wave of blocks. Rows stand in pairs
/// across such steps, so that the nearest row is on the right side: 128 and 137 meet just above an H100's 132
/// multiprocessors, since a batch of exactly 132 is still one wave.
inline std::vector<Cell> potrf_tuning_grid(std::size_t scalar_bytes) {
  std::vector<Cell> cells;
  const auto add = [&](std::int64_t n, const auto& batches) {
    for (const std::int64_t batch : batches) {
      if (!fits_potrf_grid(n, batch, scalar_bytes)) continue;
      cells.push_back({lower_form, n, batch});
      cells.push_back({upper_form, n, batch});
    }
  };
  std::vector<std::int64_t> orders = {17, 25, 33, 49, 57, 63, 65, 97, 129, 161, 193, 257, 321, 385, 513};
  orders.insert(orders.end(), potrf_grid_orders.begin(), potrf_grid_orders.end());
  for (const std::int64_t n : orders) {
    if (n <= 8) add(n, std::array{1 << 20});
    if (n <= 32) add(n, std::array{1 << 18});
    add(n, potrf_grid_batches);
    if (n >= 48 && n <= 768) add(n, std::array{1024});
    if (n >= 64) add(n, std::array{545, 409, 384, 273, 256, 137, 64});
    if (!fits_potrf_grid(n, 32768, scalar_bytes)) add(n, std::array{16384});
    add(n, std::array{32, 8, 4, 2, 1});
  }
  // A kernel that is bound by memory can lose a third in `float` when lines are not whole sectors, so aligned orders
  // must not be the only ones on a stretch.
  for (const std::int64_t n : {225, 289, 449, 641, 769}) {
    if (scalar_bytes == 4) add(n, std::array{8192, 2048, 1024});
  }
  add(1600, std::array{128, 64, 8});
  add(2048, std::array{128, 32, 8, 2, 1});
  add(4096, std::array{8, 2, 1});
  add(8192, std::array{2, 1});
  for (const std::int64_t n : {2, 4, 8, 12, 16, 32, 64, 256}) {
    for (const std::int64_t batch : {8, 2048, 1 << 18}) {
      if (batch * n * n <= 1 << 26) cells.push_back({interleaved_form, n, batch});
    }
  }
  return cells;
}

struct PotrfGrid {
  static std::vector<Cell> cells(std::size_t scalar_bytes) { return potrf_tuning_grid(scalar_bytes); }
  static bool holds(const Cell& cell, std::size_t scalar_bytes) {
    return fits_potrf_grid(cell[1], cell[2], scalar_bytes);
  }
};

}  // namespace batchol::detail
