// Fills a table: the cells asked for, then those that refine it.
#pragma once

#include <algorithm>
#include <functional>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "cli/progress.hpp"
#include "tune/measure.hpp"
#include "tune/prospects.hpp"
#include "tune/refinement.hpp"
#include "tune/subject.hpp"

namespace batchol::tools {

/// Measures those of `cells` that `table` lacks, and calls `checkpoint` after each.
inline void measure_missing(Subject& subject, CellTimer& timer, std::vector<Cell> cells, Sheet& table,
                            const Provenance& provenance, const std::string& stage,
                            const std::function<void()>& checkpoint) {
  std::erase_if(cells, [&](const Cell& cell) { return table.rows.contains(cell); });
  double total = 0;
  for (const Cell& cell : cells) total += subject.effort(cell);

  const detail::OperationTraits& traits = subject.traits();
  Progress progress(detail::concat(traits.operation, " ", traits.scalar, ", ", stage));
  double done = 0;
  for (const Cell& cell : cells) {
    progress.update(done, total, describe(traits.keys, cell));
    Ranking ranking = rank(timer.measure(cell, {}, Prospects(cell, traits.keys, table, provenance)));
    if (ranking.empty()) throw std::runtime_error("no choice gives a right result for " + describe(traits.keys, cell));
    table.rows[cell] = {std::move(ranking), provenance};
    checkpoint();
    done += subject.effort(cell);
  }
}

/// Measures the rows that `Refinement` suspects again, each once. Every choice keeps the better of its times.
inline void measure_outliers(Subject& subject, CellTimer& timer, Sheet& table, std::set<Cell>& repeated) {
  for (const Cell& cell : Refinement(table, subject.traits().keys, {}).outliers()) {
    if (!repeated.insert(cell).second) continue;
    Ranking& ranking = table.rows.at(cell).ranking;
    Ranking again = timer.measure(cell, {}, Prospects(ranking));
    for (Timing& timing : again) {
      timing.microseconds =
          std::min(timing.microseconds, std::ranges::find(ranking, timing.choice, &Timing::choice)->microseconds);
    }
    if (!again.empty()) ranking = rank(again);
  }
}

/// Measures the cells that `Refinement` lists, the first kind that there is, until it lists none. The table holds the
/// whole grid.
inline void refine(Subject& subject, CellTimer& timer, Sheet& table, const Provenance& provenance,
                   const std::function<void()>& checkpoint) {
  const std::vector<Cell> grid = subject.grid();
  std::set<Cell> repeated;
  for (int round = 1;; ++round) {
    measure_outliers(subject, timer, table, repeated);
    const Refinement refinement(table, subject.traits().keys, grid);
    std::set<Cell> cells = refinement.between_orders();
    if (cells.empty()) cells = refinement.overshadowed();
    if (cells.empty()) cells = refinement.between_batches();
    if (cells.empty()) return;
    measure_missing(subject, timer, {cells.begin(), cells.end()}, table, provenance,
                    detail::concat("refinement ", round), checkpoint);
  }
}

}  // namespace batchol::tools
