// Stands in for arch/flags.cuh. Each step lets other blocks run.
#pragma once

#include <batchol/base/build.hpp>

#include "runner.hpp"

namespace batchol::detail::arch {

inline int take_ticket(int* counter) {
  const int ticket = simt::built_ins.thread.x % simt::warp_size == 0 ? (*counter)++ : -1;
  simt::yield_to_blocks(/*progressed=*/true);
  return ticket;
}

inline int load_acquire(const int* flag) { return *flag; }

inline void store_release(int* flag, int value) {
  simt::sync_warp();
  *flag = value;
  simt::yield_to_blocks(/*progressed=*/true);
}

inline void pause() { simt::yield_to_blocks(/*progressed=*/false); }

}  // namespace batchol::detail::arch
