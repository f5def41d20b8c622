// What `summarize` reports.
#pragma once

#include <cstdint>

#include <batchol/base/build.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The failures of a batch: the items whose `info` is not 0.
struct Summary {
  std::int64_t failures = 0;
  /// The index of the first, or -1 if there is none.
  std::int64_t first = -1;
  /// Its `info`, or 0.
  int first_info = 0;

  bool operator==(const Summary&) const = default;
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
