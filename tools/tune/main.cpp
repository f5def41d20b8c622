// batchol-tune's commands.
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include <batchol/base/integer.hpp>
#include <batchol/select/table_files.hpp>

#include "cli/arguments.hpp"
#include "common/gpu.hpp"
#include "common/scalars.hpp"
#include "tune/audit.hpp"
#include "tune/shapes.hpp"
#include "tune/subjects.hpp"
#include "tune/tune.hpp"

namespace {

using namespace batchol;
using namespace batchol::tools;
using Words = std::span<const std::string_view>;

constexpr const char* usage = R"(usage: batchol-tune COMMAND ...

  tune --out DIR [SHAPE...]    time every choice on this GPU, and write tables for BATCHOL_TABLE_DIR=DIR;
                               with shapes, only those. After an interruption, run it again to go on
  audit [--shapes N] [--seed S]   compare the automatic choice with the best one, on N random shapes (200)
  check FILE...                say whether tables are valid, and whether they are stale (no GPU needed)
  convert FILE...              rewrite tables in the newest format, with all their times (no GPU needed)
  explain [--arch 90] SHAPE... say which choice runs a shape, and why (no GPU needed)

  --op potrf                   the operations, of potrf,trsm,potrs,posv,trtri,potri,poinv,
                               mahalanobis,potrf_update,least_squares,block_tridiagonal_potrf,
                               block_tridiagonal_potrs,block_tridiagonal_posv
  --scalar f32,f64,c32,c64     the scalars

A shape is n=60,batch=100000,uplo=lower. Without uplo it means both triangles.
The solves take n=60,nrhs=4,batch=100000, and the inverses n=60,batch=100000.
least_squares takes n=20,rows=200,nrhs=1,batch=100.
The block tridiagonal calls take n=12,blocks=64,nrhs=1,batch=100.
)";

constexpr auto any_number = std::numeric_limits<std::size_t>::max();

std::vector<std::unique_ptr<Subject>> subjects_of(const Arguments& arguments) {
  std::vector<std::unique_ptr<Subject>> subjects;
  for (const std::string& operation : arguments.list("--op", "potrf")) {
    for (const std::string& scalar : arguments.list("--scalar", all_scalar_names))
      subjects.push_back(make_subject(operation, scalar));
  }
  return subjects;
}

std::vector<Cell> shapes_of(const Arguments& arguments, const Subject& subject) {
  std::vector<Cell> cells;
  for (const std::string& shape : arguments.plain(any_number)) {
    std::ranges::copy(parse_shape(shape, subject.traits().keys), std::back_inserter(cells));
  }
  return cells;
}

int tune(Words words) {
  const Arguments arguments(words, {"--op", "--scalar", "--out"});
  if (!arguments.has("--out")) throw std::invalid_argument("tune needs --out DIR, the folder for the tables");
  auto subjects = subjects_of(arguments);
  for (const auto& subject : subjects) shapes_of(arguments, *subject);  // A bad shape shows at once.
  require_gpu();
  std::filesystem::create_directories(arguments.text("--out"));

  // Checkpoints stay until every table is done, so that going on does not measure the first tables again.
  const Device& device = detail::current_device();
  std::vector<std::string> checkpoints;
  int wrong_results = 0;
  for (auto& subject : subjects) {
    const Provenance provenance = {gpu_name(), device.shared_bytes, toolkit_version(), subject->sources()};
    const Tuned tuned =
        tune_table(*subject, device.arch, provenance, shapes_of(arguments, *subject), arguments.text("--out"));
    wrong_results += tuned.wrong_results;
    checkpoints.push_back(tuned.checkpoint);
    subject.reset();  // frees its device memory
  }
  for (const std::string& path : checkpoints) std::filesystem::remove(path);
  if (wrong_results > 0)
    throw std::runtime_error(concat(wrong_results, " results were wrong, and left out of the tables"));
  return 0;
}

int audit(Words words) {
  const Arguments arguments(words, {"--op", "--scalar", "--shapes", "--seed"});
  auto subjects = subjects_of(arguments);
  const std::int64_t each = detail::ceil_div(arguments.number("--shapes", 200), std::ssize(subjects));
  std::int64_t seed = arguments.number("--seed", 1);
  static_cast<void>(arguments.plain(0));
  require_gpu();

  std::vector<double> losses;
  for (auto& subject : subjects) {
    std::ranges::copy(selection_losses(*subject, random_cells(*subject, each, seed++)), std::back_inserter(losses));
    subject.reset();
  }
  std::printf("automatic over best pinned, on %zu shapes: %.3f in the geometric mean, %.3f at worst\n", losses.size(),
              geometric_mean(losses), std::ranges::max(losses));
  return 0;
}

/// A table, and the subject that its file's name gives.
struct NamedTable {
  explicit NamedTable(const std::string& path) {
    const std::string name = detail::lowercase(std::filesystem::path(path).filename().string());
    std::string_view parts = name;
    const std::string_view operation = detail::take_until(parts, ".");
    const std::string_view scalar = detail::take_until(parts, ".");
    if (!name.ends_with(".table") || parts.empty()) {
      throw std::invalid_argument(path + " would not be loaded: expected a name such as potrf.f32.sm_90.table");
    }
    subject = make_subject(operation, scalar);
    table = detail::read_table_file(path, subject->traits().keys);
    detail::check_table_is_for(subject->traits(), table, path);
  }

  std::unique_ptr<Subject> subject;
  detail::Table table;
};

std::vector<std::string> files_of(Words words, std::string_view command) {
  std::vector<std::string> paths = Arguments(words, {}).plain(any_number);
  if (paths.empty()) throw std::invalid_argument(concat(command, " needs the files to ", command));
  return paths;
}

/// Prints the verdict on one table, and returns whether it is current.
bool check_table(const std::string& path) {
  const auto [subject, table] = NamedTable(path);
  bool all_current = true;
  std::string verdicts;
  for (std::size_t index = 0; index < table.provenances.size(); ++index) {
    const Provenance& provenance = table.provenances[index];
    const bool current = provenance.sources == subject->sources();
    verdicts += concat(index == 0 ? ", " : "; ", std::ranges::count(table.rows, index, &detail::Table::Row::provenance),
                       " rows from ", provenance.gpu, ": ",
                       current ? "current" : "stale, as the kernel sources have changed since they were measured");
    all_current = all_current && current;
  }
  std::puts(concat(path, ": valid", verdicts).c_str());
  for (const std::string& choice : table.choices) {
    if (std::ranges::count(subject->traits().spellings, choice) > 0) continue;
    std::printf("  this build lacks %s, and passes over it\n", choice.c_str());
  }
  return all_current;
}

int check(Words words) {
  const std::vector<std::string> paths = files_of(words, "check");
  return std::ranges::count_if(paths, check_table) == std::ssize(paths) ? 0 : 2;
}

int convert(Words words) {
  for (const std::string& path : files_of(words, "convert")) {
    const auto [subject, table] = NamedTable(path);
    replace_file(path, table_text(sheet_of(table), subject->traits().keys, subject->traits().spellings));
  }
  return 0;
}

/// The GPU that was present when a table for `arch` was measured, or else one with the least that CUDA promises.
Device described_gpu(const Subject& subject, int arch) {
  const detail::TableSet tables(subject.traits(), detail::environment("BATCHOL_TABLE_DIR"), subject.shipped_tables());
  const detail::TableSet::Match match = tables.find(arch, subject.grid().at(0));
  if (match.row == nullptr || match.arch() != arch) return {.arch = arch, .shared_bytes = std::size_t{64} << 10};
  return {.arch = arch, .shared_bytes = match.source->table.provenances[match.row->provenance].shared_bytes};
}

int explain(Words words) {
  const Arguments arguments(words, {"--op", "--scalar", "--arch"});
  if (arguments.plain(any_number).empty())
    throw std::invalid_argument("explain needs a shape, such as n=60,batch=1000");
  const std::int64_t arch = arguments.number("--arch", 90);
  if (arch > 999)
    throw std::invalid_argument(concat("--arch is ", arch, "; expected a compute capability, such as 90"));
  const bool present = has_gpu() && !arguments.has("--arch");
  for (const auto& subject : subjects_of(arguments)) {
    const Device device = present ? detail::current_device() : described_gpu(*subject, static_cast<int>(arch));
    for (const Cell& cell : shapes_of(arguments, *subject)) {
      std::printf("sm_%d, %s", device.arch, subject->explain(cell, device, "").text().c_str());
    }
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return run_program(argc, argv, usage, [](Words words) {
    const std::string_view command = words.empty() ? "" : words[0];
    if (command == "tune") return tune(words.subspan(1));
    if (command == "audit") return audit(words.subspan(1));
    if (command == "check") return check(words.subspan(1));
    if (command == "convert") return convert(words.subspan(1));
    if (command == "explain") return explain(words.subspan(1));
    throw std::invalid_argument(
        concat("the command is \"", command, "\"; expected tune, audit, check, convert or explain; see --help"));
  });
}
