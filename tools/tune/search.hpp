// Fills a table: the cells asked for, then cells between neighbours whose winners differ.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <vector>

#include "common/progress.hpp"
#include "tune/measure.hpp"
#include "tune/subject.hpp"

namespace batchol::tools {

/// The cells halfway, on a log scale, between neighbours along the first log key whose winners differ, unless those
/// are within 10% of each other.
inline std::vector<Cell> midpoints(const Table& table, detail::Keys keys) {
  const auto axis = static_cast<std::size_t>(std::ranges::count_if(keys, &detail::Key::exact));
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

/// Measures midpoints until none is left.
inline void bisect(Subject& subject, CellTimer& timer, Table& table, const std::function<void()>& checkpoint) {
  for (int pass = 1;; ++pass) {
    const std::vector<Cell> cells = midpoints(table, subject.catalog().keys);
    if (cells.empty()) return;
    measure_missing(subject, timer, cells, table, detail::concat("bisection ", pass), checkpoint);
  }
}

}  // namespace batchol::tools
