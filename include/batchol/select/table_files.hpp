// Tuning tables on disk.
#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <batchol/core/error.hpp>
#include <batchol/core/text.hpp>
#include <batchol/select/keys.hpp>
#include <batchol/select/table.hpp>
#include <batchol/select/table_text.hpp>

namespace batchol::detail {

/// `potrf.f32.sm_90.table`
inline std::string table_file_name(std::string_view operation, std::string_view scalar, int arch) {
  return concat(operation, ".", scalar, ".sm_", arch, ".table");
}

template <Lazy L = lazily>
Table read_table_file(const std::string& path, Keys keys) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) reject("table", path, " cannot be opened: ", std::generic_category().message(errno));
  std::string text;
  std::array<char, 4096> block{};
  while (text.size() <= max_table_bytes && std::feof(file.get()) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0)
      reject("table", path, " cannot be read: ", std::generic_category().message(errno));
  }
  return parse_table<L>(text, path, keys);
}

/// The files `<operation>.<scalar>.*.table` in `folder`, in any letter case, sorted by name.
template <Lazy = lazily>
std::vector<std::string> list_table_files(std::string_view folder, std::string_view operation,
                                          std::string_view scalar) {
  std::error_code error;
  const std::filesystem::directory_iterator entries(folder, error);
  if (error) reject(operation, "BATCHOL_TABLE_DIR is \"", folder, "\"; expected a folder of tables: ", error.message());
  std::vector<std::string> paths;
  for (const auto& entry : entries) {
    const std::string name = lowercase(entry.path().filename().string());
    if (name.starts_with(concat(operation, ".", scalar, ".")) && name.ends_with(".table")) {
      paths.push_back(entry.path().string());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace batchol::detail
