// Finds the cells for which a table's nearest row may give a poor choice.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <batchol/select/cell_index.hpp>

#include "tune/subject.hpp"

namespace batchol::tools {

/// The time of the choice that the row `guide` leads to, over the best, where the times are those of `truth`. A loss of
/// under a microsecond counts as none, since a launch varies by as much.
inline double loss_of(const Ranking& guide, const Ranking& truth) {
  for (const Timing& offered : guide) {
    const auto taken = std::ranges::find(truth, offered.choice, &Timing::choice);
    if (taken == truth.end()) continue;
    return taken->microseconds < truth[0].microseconds + 1 ? 1 : taken->microseconds / truth[0].microseconds;
  }
  return 1;
}

/// Each method lists cells that are worth measuring next. The table holds the whole grid, and outlives this.
class Refinement {
 public:
  Refinement(const Sheet& table, detail::Keys keys, std::vector<Cell> grid)
      : rows_(table.rows),
        index_(keys),
        grid_(std::move(grid)),
        order_(index_of(keys, detail::Role::order)),
        batch_(index_of(keys, detail::Role::count)) {
    for (const auto& row : rows_) index_.add(cells_.emplace_back(row.first));
  }

  /// Between rows whose winners differ by more than a tie, along the order: to 10%, and on to the very order if the
  /// stakes are high.
  [[nodiscard]] std::set<Cell> between_orders() const {
    return split(order_, [](std::int64_t low, std::int64_t high, double stakes) -> std::optional<std::int64_t> {
      if (stakes < least_stakes) return std::nullopt;
      if (10 * high > 11 * low) {
        // A multiple of 8 is aligned, and so a poor guide to the orders around it.
        const std::int64_t middle = middle_of(low, high);
        return middle % 8 == 0 && middle - 1 > low ? middle - 1 : middle;
      }
      return stakes > high_stakes ? likely_step(low, high) : std::nullopt;
    });
  }

  /// The same along the count, to 30%, where the stakes are high.
  [[nodiscard]] std::set<Cell> between_batches() const {
    return split(batch_, [](std::int64_t low, std::int64_t high, double stakes) {
      return stakes > high_stakes && 10 * high > 13 * low ? std::optional(middle_of(low, high)) : std::nullopt;
    });
  }

  /// Cells on a line of the grid whose nearest row is on another line, and whose own neighbours speak against that row.
  /// For each such row, only the nearest cell: once that is measured, it hides the row from those beyond.
  [[nodiscard]] std::set<Cell> overshadowed() const {
    std::map<Cell, std::pair<float, Cell>> nearest_victim;
    for (const std::size_t axis : {order_, batch_}) {
      std::set<std::int64_t> values;
      for (const auto& row : rows_) values.insert(row.first[axis]);
      for (const Gap& gap : gaps(axis)) {
        for (auto value = values.upper_bound(gap.low[axis]); gap.on_grid && *value < gap.high[axis]; ++value) {
          const Cell cell = with(gap.low, axis, *value);
          const detail::CellIndex::Nearest nearest = index_.nearest(cell);
          const Cell guide = cells_[nearest.index];
          if (guide[axis] != *value || expected_loss(guide, gap, axis) <= high_stakes) continue;
          const std::pair victim(nearest.distance, cell);
          auto& least = nearest_victim.try_emplace(guide, victim).first->second;
          least = std::min(least, victim);
        }
      }
    }
    std::set<Cell> cells;
    for (const auto& entry : nearest_victim) cells.insert(entry.second.second);
    return cells;
  }

  /// Rows in which some choice took over twice as long as in the next row of a larger order or count.
  [[nodiscard]] std::set<Cell> outliers() const {
    std::set<Cell> cells;
    for (const std::size_t axis : {order_, batch_}) {
      for (const Gap& gap : neighbours(axis)) {
        const Ranking& larger = rows_.at(gap.high).ranking;
        for (const Timing& timing : rows_.at(gap.low).ranking) {
          const auto same = std::ranges::find(larger, timing.choice, &Timing::choice);
          if (same != larger.end() && timing.microseconds > 2 * same->microseconds) cells.insert(gap.low);
        }
      }
    }
    return cells;
  }

 private:
  static constexpr double least_stakes = 1.1;
  static constexpr double high_stakes = 1.2;

  /// Two rows that differ in one key only, with no row between them.
  struct Gap {
    Cell low, high;
    /// Whether the grid has several cells on their line.
    bool on_grid;
  };

  static Cell with(Cell cell, std::size_t axis, std::int64_t value) {
    cell[axis] = value;
    return cell;
  }

  static double log_ratio(std::int64_t a, std::int64_t b) {
    return std::log(static_cast<double>(a) / static_cast<double>(b));
  }

  static std::int64_t middle_of(std::int64_t low, std::int64_t high) {
    const std::int64_t middle = std::llround(std::sqrt(static_cast<double>(low) * static_cast<double>(high)));
    return std::clamp(middle, low + 1, high - 1);
  }

  /// Times jump at round orders, where tiles end and lines are aligned. So this is the roundest multiple of 8 from
  /// `low` to `high`, or its neighbour if it has a row already.
  static std::optional<std::int64_t> likely_step(std::int64_t low, std::int64_t high) {
    const auto below = static_cast<std::uint64_t>(low - 1);
    const auto top = static_cast<std::uint64_t>(high);
    const auto roundest = static_cast<std::int64_t>(top & -std::bit_floor(below ^ top));
    return roundest % 8 == 0 ? std::optional(std::clamp(roundest, low + 1, high - 1)) : std::nullopt;
  }

  [[nodiscard]] double loss(const Cell& guide, const Cell& truth) const {
    return loss_of(rows_.at(guide).ranking, rows_.at(truth).ranking);
  }

  /// Where `guide` faces the gap, interpolated between the gap's ends.
  [[nodiscard]] double expected_loss(const Cell& guide, const Gap& gap, std::size_t axis) const {
    const double along = log_ratio(guide[axis], gap.low[axis]) / log_ratio(gap.high[axis], gap.low[axis]);
    return std::lerp(loss(guide, gap.low), loss(guide, gap.high), along);
  }

  [[nodiscard]] std::vector<Gap> neighbours(std::size_t axis) const {
    std::map<Cell, int> grid_cells_on_line;
    for (const Cell& cell : grid_) ++grid_cells_on_line[with(cell, axis, 0)];
    std::map<Cell, Cell> previous_on_line;
    std::vector<Gap> found;
    for (const auto& [cell, row] : rows_) {
      const Cell line = with(cell, axis, 0);
      const Cell previous = std::exchange(previous_on_line[line], cell);
      if (previous[axis] != 0) found.push_back({previous, cell, grid_cells_on_line[line] > 1});
    }
    return found;
  }

  /// The neighbours that have room for a row between them.
  [[nodiscard]] std::vector<Gap> gaps(std::size_t axis) const {
    std::vector<Gap> found = neighbours(axis);
    std::erase_if(found, [&](const Gap& gap) { return gap.high[axis] == gap.low[axis] + 1; });
    return found;
  }

  /// `where(low, high, stakes)` places the row between two whose winners differ, if they need one. The stakes are what
  /// either's winner loses in the other.
  template <class Where>
  [[nodiscard]] std::set<Cell> split(std::size_t axis, Where where) const {
    std::set<Cell> cells;
    for (const auto& [low, high, on_grid] : gaps(axis)) {
      if (rows_.at(low).ranking[0].choice == rows_.at(high).ranking[0].choice) continue;
      // Off the grid, rows may share a line and yet have other lines' rows between them.
      const Cell between = cells_[index_.nearest(with(low, axis, middle_of(low[axis], high[axis]))).index];
      if (!on_grid && between != low && between != high) continue;
      const std::optional<std::int64_t> value =
          where(low[axis], high[axis], std::max(loss(low, high), loss(high, low)));
      if (value) cells.insert(with(low, axis, *value));
    }
    return cells;
  }

  const std::map<Cell, Sheet::Row>& rows_;
  /// Those of the rows, as the index counts them.
  std::vector<Cell> cells_;
  detail::CellIndex index_;
  std::vector<Cell> grid_;
  /// Indices of keys.
  std::size_t order_, batch_;
};

}  // namespace batchol::tools
