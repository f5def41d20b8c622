// Named ranges for profilers.
#pragma once

#include <nvtx3/nvToolsExt.h>

#include <batchol/core/launch_config.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// An NVTX range that lasts as long as the object.
class ProfilerRange {
 public:
  explicit ProfilerRange(Label label) {
    // NVTX's own first use is not safe from several threads at once.
    [[maybe_unused]] static const bool initialized = (nvtxInitialize(nullptr), true);
    nvtxRangePushA(label.text());
  }
  ~ProfilerRange() { nvtxRangePop(); }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
