// Writes the text of a tuning table. docs/tuning.md describes the format.
#pragma once

#include <cstddef>
#include <string>

#include <batchol/select/table_text.hpp>

namespace batchol::detail {

inline std::string print_table(const Table& table, Keys keys) {
  std::string text =
      concat(table_opening, "\nformat ", table_format, "\noperation ", table.operation, "\nscalar ", table.scalar,
             "\narch sm_", table.arch, "\ngpu ", table.gpu, "\nshared_bytes ", table.shared_bytes, "\ntoolkit ",
             table.toolkit, "\nsources ", table.sources, "\nkeys ", describe(keys),
             "\n# Each row: the keys, then choices and their microseconds, best first.\n");
  for (const auto& [cell, ranking] : table.rows) {
    for (std::size_t k = 0; k < keys.size(); ++k) text += concat(k == 0 ? "" : " ", value_text(keys[k], cell[k]));
    for (const Timing& timing : ranking) text += concat("  ", timing.choice, " ", timing.microseconds);
    text += '\n';
  }
  return concat(text, "end\n", table_closing, "\n");
}

}  // namespace batchol::detail
