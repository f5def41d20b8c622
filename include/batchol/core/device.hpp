// The facts about a GPU that decide what can run on it.
#pragma once

#include <cstddef>

#include <batchol/base/build.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// A GPU as selection sees it. The `Host` choice is given an empty one.
struct Device {
  /// The CUDA device number, or -1 for a GPU that is only described.
  int ordinal = -1;
  /// The compute capability, as in `sm_90`.
  int arch = 0;
  int multiprocessors = 0;
  /// The most shared memory that one block can ask for.
  std::size_t shared_bytes = 0;
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
