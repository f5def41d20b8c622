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
#include <batchol/select/environment.hpp>
#include <batchol/select/keys.hpp>
#include <batchol/select/table_files.hpp>
#include <batchol/select/table_index.hpp>
#include <batchol/select/table_text.hpp>

namespace batchol::detail {

/// What selection needs to know about an operation on one scalar.
struct Catalog {
  std::string_view operation;
  std::string_view scalar;
  Keys keys;
  /// The candidates, in tie-break order.
  std::span<const std::string_view> spellings;
  /// The families to try first when no table has an answer.
  std::span<const std::string_view> last_resort;
};

inline void check_table_is_for(const Catalog& catalog, const Table& table, std::string_view file) {
  if (table.operation == catalog.operation && table.scalar == catalog.scalar) return;
  reject("table", file, " holds ", table.operation, " for ", table.scalar, "; expected ", catalog.operation, " for ",
         catalog.scalar, ", as its name says");
}

class TableSet {
 public:
  struct Match {
    const TableIndex* table = nullptr;
    const TableIndex::Row* row = nullptr;
  };

  TableSet() = default;

  /// The tables in `folder`, unless that is empty, and behind them the `shipped` texts.
  template <Lazy L = lazily>
  TableSet(const Catalog& catalog, std::string_view folder, std::span<const char* const> shipped) {
    const auto add = [&](const Table& table, const std::string& file) {
      check_table_is_for(catalog, table, file);
      tables_.emplace_back(table, file, catalog.keys, catalog.spellings);
    };
    if (!folder.empty()) {
      for (const std::string& path : list_table_files<L>(folder, catalog.operation, catalog.scalar)) {
        add(read_table_file<L>(path, catalog.keys), path);
      }
    }
    for (const std::string_view text : shipped) {
      const Table table = parse_table<L>(text, "a shipped table", catalog.keys);
      add(table, "shipped " + table_file_name(table.operation, table.scalar, table.arch));
    }
  }

  /// The nearest row in the table of the nearest architecture, at or below `arch` if there is one.
  [[nodiscard]] Match find(int arch, const Cell& cell) const {
    const auto remoteness = [arch](const TableIndex& table) {
      return std::pair(table.arch() > arch, std::abs(table.arch() - arch));
    };
    Match match;
    for (const TableIndex& table : tables_) {
      if (match.table != nullptr && remoteness(table) >= remoteness(*match.table)) continue;
      if (const auto* row = table.nearest(cell)) match = {&table, row};
    }
    return match;
  }

 private:
  std::vector<TableIndex> tables_;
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
