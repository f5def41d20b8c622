// Fills a table: the cells asked for, then cells between neighbours whose winners differ.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <map>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "common/progress.hpp"
#include "tune/measure.hpp"
#include "tune/subject.hpp"

namespace batchol::tools {

/// When two neighbouring rows whose winners differ get a row between them.
struct Bisection {
  /// The log key along which they are neighbours.
  std::size_t axis;
  /// They are more than this ratio apart,
  double resolution;
  /// and one's winner takes more than this multiple of the best time in the other.
  double stakes;
  /// The new row keeps off multiples of 8: such an order is aligned, and so a poor guide to those around it.
  bool unaligned = false;
};

/// The time of `choice` over the best in a row; infinite if it cannot run there.
inline double loss_of(const std::string& choice, const Ranking& ranking) {
  const auto timing = std::ranges::find(ranking, choice, &Timing::choice);
  return timing == ranking.end() ? std::numeric_limits<double>::infinity()
                                 : timing->microseconds / ranking[0].microseconds;
}

/// The cells halfway, on a log scale, between such neighbours.
inline std::vector<Cell> midpoints(const Table& table, const Bisection& rule) {
  std::map<Cell, Cell> previous_on_line;
  std::vector<Cell> cells;
  for (const auto& [cell, ranking] : table.rows) {
    Cell line = cell;
    line[rule.axis] = 0;
    const Cell previous = std::exchange(previous_on_line[line], cell);
    const auto low = static_cast<double>(previous[rule.axis]);
    const auto high = static_cast<double>(cell[rule.axis]);
    if (low == 0 || high <= std::max(rule.resolution * low, low + 1)) continue;
    const Ranking& other = table.rows.at(previous);
    if (other[0].choice == ranking[0].choice) continue;
    if (std::max(loss_of(other[0].choice, ranking), loss_of(ranking[0].choice, other)) <= rule.stakes) continue;
    const std::int64_t middle = std::llround(std::sqrt(low * high));
    line[rule.axis] = rule.unaligned && middle % 8 == 0 && middle - 1 > previous[rule.axis] ? middle - 1 : middle;
    cells.push_back(line);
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

/// Bisects the first log key to 10%, fills in beside the new rows, and then bisects the last key, the batch, where a
/// wrong guess would cost. The table holds the whole grid.
inline void bisect(Subject& subject, CellTimer& timer, Table& table, const std::function<void()>& checkpoint) {
  const detail::Keys keys = subject.catalog().keys;
  const auto along = [&](const Bisection& rule) {
    for (std::vector<Cell> cells; !(cells = midpoints(table, rule)).empty();) {
      measure_missing(subject, timer, cells, table, detail::concat("bisecting ", keys[rule.axis].name), checkpoint);
    }
  };
  const auto first = static_cast<std::size_t>(std::ranges::count_if(keys, &detail::Key::exact));
  along({.axis = first, .resolution = 1.1, .stakes = 0, .unaligned = true});
  measure_missing(subject, timer, beside_midpoints(subject, table, first), table, "filling in", checkpoint);
  along({.axis = keys.size() - 1, .resolution = 1.45, .stakes = 1.25});
}

}  // namespace batchol::tools
