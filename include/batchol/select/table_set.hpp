// All tables of one operation and scalar, and which of them speaks for a GPU.
#pragma once

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <batchol/core/error.hpp>
#include <batchol/select/cell_index.hpp>
#include <batchol/select/environment.hpp>
#include <batchol/select/keys.hpp>
#include <batchol/select/table_files.hpp>
#include <batchol/select/table_text.hpp>

namespace batchol::detail {

/// What selection needs to know about an operation on one scalar.
struct OperationTraits {
  std::string_view operation;
  /// The operation whose tables it reads: as a rule, itself.
  std::string_view tuned_as;
  std::string_view scalar;
  Keys keys;
  /// The candidates, in tie-break order.
  std::span<const std::string_view> spellings;
  /// The families to try first when no table has an answer.
  std::span<const std::string_view> last_resort;
};

/// A table must hold what its file's name says.
inline void check_table_is_for(const OperationTraits& traits, const Table& table, std::string_view file) {
  if (table.operation != traits.tuned_as || table.scalar != traits.scalar) {
    reject("table", file, " holds ", table.operation, " for ", table.scalar, "; expected ", traits.tuned_as, " for ",
           traits.scalar, ", as its name says");
  }
  if (const int named = arch_in_name(file); named != 0 && named != table.arch) {
    reject("table", file, " holds a table for sm_", table.arch, "; expected sm_", named, ", as its name says");
  }
}

/// A table, ready for look-ups.
struct LoadedTable {
  template <Lazy = lazily>
  LoadedTable(Table parsed, std::string name, const OperationTraits& traits)
      : table(std::move(parsed)), file(std::move(name)), index(traits.keys) {
    check_table_is_for(traits, table, file);
    for (const std::string& choice : table.choices) candidates.push_back(index_in(traits.spellings, choice));
    std::vector<CandidateSet> bits;
    for (const std::size_t place : candidates) {
      bits.push_back(place < traits.spellings.size() ? CandidateSet{1} << place : 0);
      ever_timed |= bits.back();
    }
    for (const Table::Row& row : table.rows) {
      CandidateSet set = 0;
      const CandidateSet* const bit = bits.data();
      const Table::Entry* const first = table.entries.data() + row.first;
      for (const Table::Entry* entry = first; entry != first + row.count; ++entry) set |= bit[entry->choice];
      timed.push_back(set);
      index.add(row.cell, set);
    }
  }

  Table table;
  std::string file;
  CellIndex index;
  /// The place of each of the table's choices among the candidates: past their end if this build lacks it.
  std::vector<std::size_t> candidates;
  /// The candidates that have a time in each row, and in any.
  std::vector<CandidateSet> timed;
  CandidateSet ever_timed = 0;
};

class TableSet {
 public:
  struct Match {
    const LoadedTable* source = nullptr;
    const Table::Row* row = nullptr;

    [[nodiscard]] int arch() const { return source->table.arch; }
    [[nodiscard]] std::span<const Table::Entry> entries() const {
      if (row == nullptr) return {};
      return std::span(source->table.entries).subspan(row->first, row->count);
    }
    [[nodiscard]] CandidateSet timed() const { return source->timed[row - source->table.rows.data()]; }

    /// The nearest row of the same table that `filter` admits, if there is one.
    [[nodiscard]] Match nearest_with(const Cell& cell, CellIndex::Filter filter) const {
      const CellIndex::Nearest nearest = source->index.nearest(cell, filter);
      return {source, nearest ? &source->table.rows[nearest.index] : nullptr};
    }
  };

  TableSet() = default;

  /// The tables in `folder`, unless that is empty, and behind them the `shipped` texts.
  template <Lazy L = lazily>
  TableSet(const OperationTraits& traits, std::string_view folder, std::span<const char* const> shipped) {
    if (!folder.empty()) {
      for (const std::string& path : list_table_files<L>(folder, traits.tuned_as, traits.scalar)) {
        tables_.emplace_back(read_table_file<L>(path, traits.keys), path, traits);
      }
    }
    for (const std::string_view text : shipped) {
      Table table = parse_table<L>(text, "a shipped table", traits.keys);
      const std::string file = "shipped " + table_file_name(table.operation, table.scalar, table.arch);
      tables_.emplace_back(std::move(table), file, traits);
    }
  }

  /// The nearest row in the table of the nearest architecture, at or below `arch` if there is one.
  [[nodiscard]] Match find(int arch, const Cell& cell) const {
    const auto remoteness = [arch](int other) { return std::pair(other > arch, std::abs(other - arch)); };
    Match match;
    for (const LoadedTable& loaded : tables_) {
      if (match.row != nullptr && remoteness(loaded.table.arch) >= remoteness(match.arch())) continue;
      if (const CellIndex::Nearest nearest = loaded.index.nearest(cell))
        match = {&loaded, &loaded.table.rows[nearest.index]};
    }
    return match;
  }

 private:
  std::vector<LoadedTable> tables_;
};

/// Says, once in a program's life, that a GPU runs on another's table.
inline void warn_of_borrowing(int arch, int table_arch) {
  static std::atomic<bool> warned = false;
  if (warned.load(std::memory_order_relaxed) || warned.exchange(true) || switched_on("BATCHOL_QUIET")) return;
  std::fprintf(stderr,
               "batchol: no tuning table for sm_%d, so the one for sm_%d is used. Results are right, but may come "
               "slower. To tune, run `batchol-tune tune --out DIR` and set BATCHOL_TABLE_DIR=DIR; BATCHOL_QUIET=1 "
               "hides this warning.\n",
               arch, table_arch);
}

}  // namespace batchol::detail
