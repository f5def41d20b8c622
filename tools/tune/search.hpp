// Fills a table: the cells asked for, then cells between neighbours whose winners differ.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <set>
#include <stdexcept>
#include <vector>

#include "common/progress.hpp"
#include "tune/measure.hpp"
#include "tune/subject.hpp"

namespace batchol::tools {

/// The cells halfway, on a log scale, between neighbours along the first log key whose winners differ, unless those
/// are within 10% of each other.
inline std::vector<Cell> midpoints(const Table& table, std::size_t axis) {
  std::map<Cell, Cell> previous_on_line;
  std::vector<Cell> cells;
  for (const auto& [cell, ranking] : table.rows) {
    Cell line = cell;
    line[axis] = 0;
    Cell& previous = previous_on_line[line];
    const auto low = static_cast<double>(previous[axis]);
    const auto high = static_cast<double>(cell[axis]);
    if (low > 0 && high > std::max(1.1 * low, low + 1) && table.rows.at(previous)[0].choice != ranking[0].choice) {
      line[axis] = std::llround(std::sqrt(low * high));
      cells.push_back(line);
    }
    previous = cell;
  }
  return cells;
}

/// The cells beside those that bisection added, one step of the grid along the last key. Without them an added row
/// would be the nearest for shapes on the neighbouring lines too, where the grid shows another winner.
inline std::vector<Cell> beside_midpoints(const Subject& subject, const Table& table, std::size_t axis) {
  const std::size_t last = subject.catalog().keys.size() - 1;
  const std::vector<Cell> listed = subject.grid();
  const std::set<Cell> grid(listed.begin(), listed.end());
  std::set<Cell> cells;
  for (const auto& [cell, ranking] : table.rows) {
    if (grid.contains(cell) || last == axis) continue;
    const auto above =
        std::find_if(grid.upper_bound(cell), grid.end(), [&](const Cell& c) { return c[last] == cell[last]; });
    if (above == grid.end()) continue;
    for (const auto side : {above == grid.begin() ? above : std::prev(above), std::next(above)}) {
      if (side == grid.end() || (*side)[axis] != (*above)[axis]) continue;
      if (table.rows.at(*side)[0].choice == ranking[0].choice) continue;
      Cell beside = *side;
      beside[axis] = cell[axis];
      cells.insert(beside);
    }
  }
  return {cells.begin(), cells.end()};
}

/// Measures those of `cells` that `table` lacks, and calls `checkpoint` after each.
inline void measure_missing(Subject& subject, CellTimer& timer, std::vector<Cell> cells, Table& table,
                            const std::string& stage, const std::function<void()>& checkpoint) {
  std::erase_if(cells, [&](const Cell& cell) { return table.rows.contains(cell); });
  double total = 0;
  for (const Cell& cell : cells) total += subject.effort(cell);

  const detail::Catalog& catalog = subject.catalog();
  Progress progress(detail::concat(catalog.operation, " ", catalog.scalar, ", ", stage));
  double done = 0;
  for (const Cell& cell : cells) {
    progress.update(done, total, describe(catalog.keys, cell));
    Ranking ranking = rank(timer.measure(cell));
    if (ranking.empty()) throw std::runtime_error("no choice gives a right result for " + describe(catalog.keys, cell));
    table.rows[cell] = std::move(ranking);
    checkpoint();
    done += subject.effort(cell);
  }
}

/// Measures midpoints until none is left, then the cells beside them. The table holds the whole grid.
inline void bisect(Subject& subject, CellTimer& timer, Table& table, const std::function<void()>& checkpoint) {
  const auto axis = static_cast<std::size_t>(std::ranges::count_if(subject.catalog().keys, &detail::Key::exact));
  for (std::vector<Cell> cells; !(cells = midpoints(table, axis)).empty();) {
    measure_missing(subject, timer, cells, table, "bisecting", checkpoint);
  }
  measure_missing(subject, timer, beside_midpoints(subject, table, axis), table, "filling in", checkpoint);
}

}  // namespace batchol::tools
