// Tunes one table, and keeps the work safe from interruption.
#pragma once

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include <batchol/select/table_files.hpp>

#include "cli/files.hpp"
#include "tune/search.hpp"

namespace batchol::tools {

/// The rows that a tune of a few shapes is added to: without them, those shapes would speak for every other.
/// They keep their own provenance.
inline std::map<Cell, Sheet::Row> rows_to_keep(const Subject& subject, const std::string& path, int arch) {
  if (std::filesystem::exists(path)) return sheet_of(detail::read_table_file(path, subject.traits().keys)).rows;
  for (const std::string_view text : subject.shipped_tables()) {
    const detail::Table shipped = detail::parse_table(text, "a shipped table", subject.traits().keys);
    if (shipped.arch == arch) return sheet_of(shipped).rows;
  }
  return {};
}

struct Tuned {
  int wrong_results = 0;
  /// The file from which a later call would go on. The caller removes it when the whole job is done.
  std::string checkpoint;
};

/// Measures `shapes`, or the whole grid if there are none, on a GPU of `arch`, and writes the table into `folder`.
/// Until it is complete the rows go to `<table>.partial`, which the library does not load.
inline Tuned tune_table(Subject& subject, int arch, const Provenance& provenance, const std::vector<Cell>& shapes,
                        const std::string& folder, std::chrono::seconds checkpoint_interval = std::chrono::seconds(2)) {
  using Clock = std::chrono::steady_clock;
  const detail::OperationTraits& traits = subject.traits();
  Sheet table = {std::string(traits.operation), std::string(traits.scalar), arch};
  const std::string path = folder + "/" + detail::table_file_name(table.operation, table.scalar, arch);
  const std::string partial_path = path + ".partial";
  const auto save = [&](const std::string& to) { replace_file(to, table_text(table, traits.keys, traits.spellings)); };
  std::map<Cell, Sheet::Row> kept;
  if (!shapes.empty()) kept = rows_to_keep(subject, path, arch);

  if (std::filesystem::exists(partial_path)) {
    table.rows = sheet_of(detail::read_table_file(partial_path, traits.keys)).rows;
    const std::size_t stale =
        std::erase_if(table.rows, [&](const auto& row) { return row.second.provenance != provenance; });
    std::fprintf(stderr, "%s: going on from %zu rows; %zu more are stale\n", partial_path.c_str(), table.rows.size(),
                 stale);
  }

  Clock::time_point saved;
  const auto checkpoint = [&] {
    if (Clock::now() - saved < checkpoint_interval) return;
    save(partial_path);
    saved = Clock::now();
  };
  checkpoint();  // A folder that cannot be written shows at once.

  CellTimer timer(subject);
  measure_missing(subject, timer, shapes.empty() ? subject.grid() : shapes, table, provenance, "shapes", checkpoint);
  if (shapes.empty()) refine(subject, timer, table, provenance, checkpoint);

  save(partial_path);
  table.rows.merge(kept);
  save(path);
  std::printf("%s: %zu rows\n", path.c_str(), table.rows.size());
  return {timer.wrong_results(), partial_path};
}

}  // namespace batchol::tools
