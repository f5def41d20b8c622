// Writes a file all at once.
#pragma once

#include <cerrno>
#include <cstdio>
#include <string>
#include <string_view>
#include <system_error>

#include <unistd.h>

namespace batchol::tools {

/// Whatever happens, `path` holds its old text or all of the new.
inline void replace_file(const std::string& path, std::string_view text) {
  const std::string draft = path + ".draft";
  std::FILE* file = std::fopen(draft.c_str(), "wb");
  bool written = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                 std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  written = file != nullptr && std::fclose(file) == 0 && written;
  if (written && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  std::remove(draft.c_str());
  throw std::system_error(cause, std::generic_category(), "cannot write " + path);
}

}  // namespace batchol::tools
