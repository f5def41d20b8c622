// Stands in for arch/signal.cuh. Each step lets other warps run.
#pragma once

#include <batchol/arch/shared_memory.cuh>

#include "runner.hpp"

namespace batchol::detail::arch {

class Signal {
 public:
  static constexpr unsigned bytes = 8;

  explicit Signal(unsigned address) : missing_(&shared_at<int>(address)) {}

  void expect(int arrivals) const { *missing_ = arrivals; }

  void arrive() const {
    simt::sync_warp();
    if (simt::built_ins.thread.x % simt::warp_size == 0 && --*missing_ < 0) simt::fail("an arrival was not expected");
    simt::yield_to_warps(/*progressed=*/true);
  }

  void await() const {
    while (*missing_ != 0) simt::yield_to_warps(/*progressed=*/false);
  }

 private:
  int* missing_;
};

}  // namespace batchol::detail::arch
