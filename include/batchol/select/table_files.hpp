// Tuning tables on disk.
#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <vector>

#include <dirent.h>

#include <batchol/base/text.hpp>
#include <batchol/core/error.hpp>
#include <batchol/select/keys.hpp>
#include <batchol/select/table.hpp>
#include <batchol/select/table_text.hpp>

namespace batchol::detail {

inline std::string last_error() { return std::generic_category().message(errno); }

/// `potrf.f32.sm_90.table`
inline std::string table_file_name(std::string_view operation, std::string_view scalar, int arch) {
  return concat(operation, ".", scalar, ".sm_", arch, ".table");
}

/// The 90 of `folder/potrf.f32.sm_90.table`, or 0 if the name gives no architecture.
inline int arch_in_name(std::string_view path) {
  std::string_view name = path.substr(path.rfind('/') + 1);
  take_until(name, ".");
  take_until(name, ".");
  return parse_arch(lowercase(take_until(name, ".")));
}

template <Lazy L = lazily>
Table read_table_file(const std::string& path, Keys keys) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) reject("table", path, " cannot be opened: ", last_error());
  std::string text;
  std::array<char, 4096> block{};
  while (text.size() <= max_table_bytes && std::feof(file.get()) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) reject("table", path, " cannot be read: ", last_error());
  }
  return parse_table<L>(text, path, keys);
}

/// The files `<operation>.<scalar>.*.table` in `folder`, in any letter case. Those that have a table's proper name come
/// first, so that a copy such as `potrf.f32.old.table` never hides one.
template <Lazy = lazily>
std::vector<std::string> list_table_files(std::string_view folder, std::string_view operation,
                                          std::string_view scalar) {
  // <filesystem> would add a second to the compilation of every source file.
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(opendir(std::string(folder).c_str()), closedir);
  if (!entries) {
    reject(operation, "BATCHOL_TABLE_DIR is \"", folder, "\"; expected a folder of tables: ", last_error());
  }
  std::vector<std::string> paths;
  while (const dirent* entry = readdir(entries.get())) {
    const std::string name = lowercase(entry->d_name);
    if (name.starts_with(concat(operation, ".", scalar, ".")) && name.ends_with(".table")) {
      paths.push_back(concat(folder, folder.ends_with('/') ? "" : "/", entry->d_name));
    }
  }
  const auto precedence = [&](const std::string& path) {
    const std::string proper = table_file_name(operation, scalar, arch_in_name(path));
    return std::tuple(!lowercase(path).ends_with(proper), !path.ends_with(proper), path);
  };
  std::sort(paths.begin(), paths.end(), [&](const auto& a, const auto& b) { return precedence(a) < precedence(b); });
  return paths;
}

}  // namespace batchol::detail
