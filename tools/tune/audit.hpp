// Measures what automatic selection loses, on shapes that were not tuned.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <random>
#include <stdexcept>
#include <vector>

#include "timing/statistics.hpp"
#include "tune/measure.hpp"

namespace batchol::tools {

/// Cells that are not on the grid, each key drawn log-uniformly from the range that the grid spans.
inline std::vector<Cell> random_cells(const Subject& subject, std::int64_t count, std::uint64_t seed) {
  const detail::Keys keys = subject.traits().keys;
  const std::vector<Cell> grid = subject.grid();
  std::mt19937_64 random(seed);
  std::vector<Cell> cells;
  while (std::ssize(cells) < count) {
    Cell cell{};
    for (std::size_t k = 0; k < keys.size(); ++k) {
      const auto most = static_cast<double>(std::ranges::max(grid, {}, [k](const Cell& c) { return c[k]; })[k]);
      const double fraction = std::uniform_real_distribution()(random);
      cell[k] = keys[k].exact() ? static_cast<std::int64_t>(fraction * static_cast<double>(keys[k].usual_words()))
                                : std::llround(std::pow(most, fraction));
    }
    if (subject.within_grid_size(cell) && std::ranges::count(grid, cell) == 0) cells.push_back(cell);
  }
  return cells;
}

/// For each cell, the automatic call's time over the best pinned one's. Cells that lose over 10% are printed.
inline std::vector<double> selection_losses(Subject& subject, const std::vector<Cell>& cells) {
  CellTimer timer(subject);
  std::vector<double> losses;
  for (const Cell& cell : cells) {
    Ranking timings = timer.measure(cell, {"auto"});
    if (timer.wrong_results() > 0) throw std::runtime_error("a wrong result makes the audit void");
    const double automatic = timings.back().microseconds;
    timings.pop_back();
    const Timing best = std::ranges::min(timings, {}, &Timing::microseconds);
    losses.push_back(automatic / best.microseconds);
    if (losses.back() > 1.1) {
      std::puts(detail::concat(subject.traits().scalar, ", ", describe(subject.traits().keys, cell), ": automatic ",
                               automatic, " us, ", best.choice, " ", best.microseconds, " us")
                    .c_str());
    }
  }
  return losses;
}

}  // namespace batchol::tools
