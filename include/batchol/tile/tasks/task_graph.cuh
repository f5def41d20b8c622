// Many blocks share each matrix in one launch: each does one task, and waits for those that it depends on.
//
// A block draws its task from a counter when it starts, and a task depends only on tasks drawn before it. Those are
// running or done, so no wait can deadlock, however the GPU orders the blocks and whatever else it runs. What a task
// computes does not depend on the timing, so neither do the bits.
#pragma once

#include <batchol/arch/flags.cuh>
#include <batchol/base/callable.hpp>
#include <batchol/base/standard.hpp>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// An item's flags. Each says how far some part of it has come, and only rises. The whole warp calls each method.
class Progress {
 public:
  __device__ __forceinline__ explicit Progress(int* flags) : flags_(flags) {}

  /// Waits until each lane's own `flag` is at least `least`; a negative one is none. A lane remembers what it has seen,
  /// so it must ask about the same flag each time. Returns the least that any lane has seen.
  __device__ __forceinline__ int await(int flag, int least) {
    const auto is_behind = [&] { return flag >= 0 && seen_ < least; };
    // NOLINTNEXTLINE(readability-implicit-bool-conversion): CUDA takes the vote as an int
    for (bool again = false; __ballot_sync(all_lanes, is_behind()) != 0; again = true) {
      if (again) arch::pause();
      if (is_behind()) seen_ = arch::load_acquire(flags_ + flag);
      __syncwarp();
    }
    return static_cast<int>(least_in_lanes<warp_size>(flag >= 0 ? seen_ : cuda::std::numeric_limits<int>::max()));
  }

  /// Waits for each of the flags [`begin`, `end`).
  __device__ __forceinline__ void await_all(int begin, int end, int least) const {
#pragma unroll 1
    for (; begin < end; begin += warp_size)
      Progress(flags_).await(begin + lane_index() < end ? begin + lane_index() : -1, least);
  }

  /// Sets a flag, after the warp's own writes.
  __device__ __forceinline__ void publish(int flag, int value) const { arch::store_release(flags_ + flag, value); }

 private:
  int* flags_;
  int seen_ = 0;
};

/// A launch's counter and flags, in scratch that starts as zeros.
struct TaskGraph {
  /// An item, and the number of one of its tasks.
  struct Ticket {
    int item, task;
  };

  int* counter;
  int* flags;
  std::int64_t flags_per_item;
  int items;

  /// The block draws its task. Items take turns, so that all advance together. `shared` is used only during the call.
  __device__ __forceinline__ Ticket draw(void* shared) const {
    int& drawn = *static_cast<int*>(shared);
    if (warp_index() == 0) {
      const int ticket = arch::take_ticket(counter);
      if (lane_index() == 0) drawn = ticket;
    }
    __syncthreads();
    const int ticket = __shfl_sync(all_lanes, drawn, 0);
    __syncthreads();
    return {ticket % items, ticket / items};
  }

  __device__ __forceinline__ Progress progress(int item) const { return Progress(flags + item * flags_per_item); }
};

/// The task of that number among slabs that are numbered block column by block column: the one at `col` has
/// `slabs(col)` of them.
struct SlabTask {
  template <Callable<int> Slabs>
  __device__ __forceinline__ SlabTask(int task, int width, Slabs slabs) : slab(task) {
    for (; slab >= slabs(col); col += width) slab -= slabs(col);
  }

  int col = 0;
  int slab;
};

}  // namespace batchol::detail
