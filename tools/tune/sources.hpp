// Which kernel sources this program was built from.
#pragma once

#include <string_view>

#include <batchol/base/text.hpp>

namespace batchol::tools {

/// The hash of an operation's kernel sources, out of the build's list `potrf=1a2b trsm=3c4d`.
constexpr std::string_view kernel_sources(std::string_view operation) {
  for (std::string_view rest = BATCHOL_KERNEL_SOURCES; !rest.empty();) {
    std::string_view entry = detail::take_word(rest);
    if (detail::take_until(entry, "=") == operation) return entry;
  }
  return {};
}

}  // namespace batchol::tools
