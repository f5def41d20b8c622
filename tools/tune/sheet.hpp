// A tuning table as the tuner edits it, and its text. docs/tuning.md describes the format.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <batchol/select/table_text.hpp>

namespace batchol::tools {

using detail::Cell;
using detail::Provenance;

struct Timing {
  std::string choice;
  double microseconds = 0;

  bool operator==(const Timing&) const = default;
};

/// The choices of one cell, best first.
using Ranking = std::vector<Timing>;

/// Orders timings that come in candidate order, as the library does.
inline Ranking rank(Ranking timings) {
  detail::rank(timings.data(), timings.data() + timings.size());
  return timings;
}

struct Sheet {
  struct Row {
    Ranking ranking;
    Provenance provenance = {"none", 1, "none", "none"};

    bool operator==(const Row&) const = default;
  };

  std::string operation;
  std::string scalar;
  int arch = 0;
  std::map<Cell, Row> rows = {};

  bool operator==(const Sheet&) const = default;
};

inline Sheet sheet_of(const detail::Table& table) {
  Sheet sheet = {table.operation, table.scalar, table.arch};
  for (const detail::Table::Row& row : table.rows) {
    Sheet::Row& copy = sheet.rows[row.cell];
    copy.provenance = table.provenances[row.provenance];
    for (const detail::Table::Entry& entry : std::span(table.entries).subspan(row.first, row.count)) {
      copy.ranking.push_back({table.choices[entry.choice], entry.microseconds});
    }
  }
  return sheet;
}

/// A row's times, and if they alone would rank it otherwise, its ranking.
inline std::string times_text(const Ranking& ranking, const std::vector<std::string>& choices) {
  std::string text;
  Ranking in_columns;
  for (const std::string& choice : choices) {
    const auto timing = std::ranges::find(ranking, choice, &Timing::choice);
    text += timing != ranking.end() ? detail::concat(" ", timing->microseconds) : " -";
    if (timing != ranking.end()) in_columns.push_back(*timing);
  }
  if (rank(in_columns) == ranking) return text;
  text += " prefer";
  for (const Timing& timing : ranking) text += " " + timing.choice;
  return text;
}

/// Its columns are those of the `candidates` that have a time, in that order, and then any other choices.
inline std::string table_text(const Sheet& sheet, detail::Keys keys,
                              std::span<const std::string_view> candidates = {}) {
  using detail::concat;
  std::vector<std::string> choices;
  std::vector<Provenance> provenances;
  for (const auto& [cell, row] : sheet.rows) {
    if (std::ranges::count(provenances, row.provenance) == 0) provenances.push_back(row.provenance);
    for (const Timing& timing : row.ranking) {
      if (std::ranges::count(choices, timing.choice) == 0) choices.push_back(timing.choice);
    }
  }
  std::ranges::sort(choices, {},
                    [&](const std::string& choice) { return std::pair(detail::index_in(candidates, choice), choice); });

  std::string text =
      concat(detail::table_opening, "\nformat ", detail::table_format, "\noperation ", sheet.operation, "\nscalar ",
             sheet.scalar, "\narch sm_", sheet.arch, "\nkeys ", describe(keys), "\nchoices");
  for (const std::string& choice : choices) text += " " + choice;
  text += "\n# Each row: the keys, then the microseconds of each choice.\n";
  for (const Provenance& provenance : provenances) {
    text += concat("\ngpu ", provenance.gpu, "\nshared_bytes ", provenance.shared_bytes, "\ntoolkit ",
                   provenance.toolkit, "\nsources ", provenance.sources, "\n");
    for (const auto& [cell, row] : sheet.rows) {
      if (row.provenance != provenance) continue;
      for (std::size_t k = 0; k < keys.size(); ++k) text += value_text(keys[k], cell[k]) + " ";
      text += times_text(row.ranking, choices) + "\n";
    }
  }
  return concat(text, "end\n", detail::table_closing, "\n");
}

}  // namespace batchol::tools
