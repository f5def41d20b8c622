// Named ranges for profilers.
#pragma once

#include <batchol/core/launch_config.hpp>

// A source file can have only one version of NVTX, so one that came first is used.
#if !defined(BATCHOL_WITHOUT_NVTX) && !defined(NVTX_VERSION)
#include <nvtx3/nvToolsExt.h>
#endif

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// An NVTX range that lasts as long as the object.
class ProfilerRange {
 public:
#ifdef BATCHOL_WITHOUT_NVTX
  explicit ProfilerRange(Label /*label*/) {}
#else
  explicit ProfilerRange(Label label) {
    // NVTX's own first use is not safe from several threads at once.
    [[maybe_unused]] static const bool initialized = (nvtxInitialize(nullptr), true);
    nvtxRangePushA(label.text());
  }
  ~ProfilerRange() { nvtxRangePop(); }
#endif
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
