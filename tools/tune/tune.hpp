// Tunes one table, and keeps the work safe from interruption.
#pragma once

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include <batchol/select/table_files.hpp>

#include "common/files.hpp"
#include "tune/print_table.hpp"
#include "tune/search.hpp"

namespace batchol::tools {

/// The rows that a tune of a few shapes is added to: without them, those shapes would speak for every other.
inline std::map<Cell, Ranking> rows_to_keep(const Subject& subject, const std::string& path, int arch) {
  if (std::filesystem::exists(path)) return detail::read_table_file(path, subject.catalog().keys).rows;
  for (const std::string_view text : subject.shipped_tables()) {
    const Table shipped = detail::parse_table(text, "a shipped table", subject.catalog().keys);
    if (shipped.arch == arch) return shipped.rows;
  }
  return {};
}

struct Tuned {
  int wrong_results = 0;
  /// The file from which a later call would go on. The caller removes it when the whole job is done.
  std::string checkpoint;
};

/// Measures `shapes`, or the whole grid if there are none, and writes a table with `header` into `folder`. Until it
/// is complete the rows go to `<table>.partial`, which the library does not load.
inline Tuned tune_table(Subject& subject, const Table& header, const std::vector<Cell>& shapes,
                        const std::string& folder, std::chrono::seconds checkpoint_interval = std::chrono::seconds(2)) {
  using Clock = std::chrono::steady_clock;
  const detail::Keys keys = subject.catalog().keys;
  const std::string path = folder + "/" + detail::table_file_name(header.operation, header.scalar, header.arch);
  const std::string partial_path = path + ".partial";
  std::map<Cell, Ranking> kept = shapes.empty() ? header.rows : rows_to_keep(subject, path, header.arch);

  Table table = header;
  if (std::filesystem::exists(partial_path)) {
    const Table partial = detail::read_table_file(partial_path, keys);
    const bool comparable =
        partial.gpu == header.gpu && partial.toolkit == header.toolkit && partial.sources == header.sources;
    if (comparable) table.rows = partial.rows;
    std::fprintf(stderr,
                 comparable ? "%s: going on from its %zu rows\n" : "%s: its %zu rows are stale; starting over\n",
                 partial_path.c_str(), partial.rows.size());
  }

  Clock::time_point saved;
  const auto checkpoint = [&] {
    if (Clock::now() - saved < checkpoint_interval) return;
    replace_file(partial_path, print_table(table, keys));
    saved = Clock::now();
  };
  checkpoint();  // A folder that cannot be written shows at once.

  CellTimer timer(subject);
  measure_missing(subject, timer, shapes.empty() ? subject.grid() : shapes, table, "shapes", checkpoint);
  if (shapes.empty()) refine(subject, timer, table, checkpoint);

  replace_file(partial_path, print_table(table, keys));
  table.rows.merge(kept);
  replace_file(path, print_table(table, keys));
  std::printf("%s: %zu rows\n", path.c_str(), table.rows.size());
  return {timer.wrong_results(), partial_path};
}

}  // namespace batchol::tools
