// The runner must show the faults that it is there to show.
#include <array>
#include <vector>

#include <batchol/arch/async_copy.cuh>
#include <batchol/arch/shared_memory.cuh>
#include <batchol/arch/signal.cuh>
#include <batchol/runtime/launch.cuh>
#include <batchol/tile/tasks/task_graph.cuh>

#include "support/testing.hpp"

using namespace batchol;
namespace arch = batchol::detail::arch;

namespace {

enum class Fault { none, no_block_barrier, no_warp_barrier, no_wait };

/// Each thread passes a value to a thread of the other warp, which passes it on to its neighbour.
__global__ void relay(float* values, Fault fault) {
  auto* first = arch::dynamic_shared<float>();
  float* second = first + 64;
  float* own = values + std::size_t{blockIdx.x} * 64 + threadIdx.x;
  arch::copy_async(first + threadIdx.x, own);
  arch::commit_copies();
  if (fault != Fault::no_wait) arch::wait_for_copies<0>();
  if (fault != Fault::no_block_barrier) __syncthreads();
  second[threadIdx.x] = first[threadIdx.x ^ 32];
  if (fault != Fault::no_warp_barrier) __syncwarp();
  *own = second[threadIdx.x ^ 1];
  arch::wait_for_copies<0>();
}

bool survives(Fault fault) {
  std::vector<float> values(64, 1);
  launch<relay>("relay", {.blocks = 1, .threads = 64, .shared_bytes = 128 * sizeof(float)}, values.data(), fault);
  return values == std::vector<float>(64, 1);
}

/// Each task adds 1 to what the one before it found.
__global__ void count_in_turn(int* counts, detail::TaskGraph graph, bool waits) {
  const int task = graph.draw(arch::dynamic_shared<int>()).task;
  detail::Progress progress = graph.progress(0);
  if (waits) progress.await(0, task);
  counts[task + 1] = counts[task] + 1;
  progress.publish(0, task + 1);
}

int last_count(bool waits) {
  std::vector<int> counts(41);
  std::array<int, 2> state = {};
  launch<count_in_turn>("count", {.blocks = 40, .threads = 32, .shared_bytes = sizeof(int)}, counts.data(),
                        detail::TaskGraph{state.data(), &state[1], 1, 1}, waits);
  return counts.back();
}

/// The first warp of each task notes its number, and the second lets the next task start.
__global__ void note_in_turn(int* last, detail::TaskGraph graph, bool has_barrier) {
  const int task = graph.draw(arch::dynamic_shared<int>()).task;
  detail::Progress progress = graph.progress(0);
  progress.await(0, task);
  __syncthreads();
  if (threadIdx.x == 0) *last = task;
  if (has_barrier) __syncthreads();
  if (threadIdx.x >= 32) progress.publish(0, task + 1);
}

int last_note(bool has_barrier) {
  int last = -1;
  std::array<int, 2> state = {};
  launch<note_in_turn>("note", {.blocks = 2, .threads = 64, .shared_bytes = sizeof(int)}, &last,
                       detail::TaskGraph{state.data(), &state[1], 1, 1}, has_barrier);
  return last;
}

/// The first warp hands a value to the second.
__global__ void hand_over(int* result, bool waits) {
  int* const shared = arch::dynamic_shared<int>();
  const arch::Signal signal(arch::shared_address(shared + 2));
  if (threadIdx.x == 0) signal.expect(1);
  __syncthreads();
  if (threadIdx.x == 0) *shared = 1;
  if (threadIdx.x < 32) {
    signal.arrive();
  } else {
    if (waits) signal.await();
    *result = *shared;
  }
}

bool is_handed_over(bool waits) {
  int result = 0;
  launch<hand_over>("hand over", {.blocks = 1, .threads = 64, .shared_bytes = 16}, &result, waits);
  return result == 1;
}

}  // namespace

TEST_CASE("the runner shows a warp that does not wait for a signal") {
  int wrong = 0;
  for (int run = 0; run < 40; ++run) {
    CHECK(is_handed_over(true));
    wrong += is_handed_over(false) ? 0 : 1;
  }
  CHECK(wrong >= 10);
}

TEST_CASE("the runner shows a warp whose write is published by another, with no barrier between") {
  int wrong = 0;
  for (int run = 0; run < 200; ++run) {
    CHECK(last_note(true) == 1);
    wrong += last_note(false) != 1 ? 1 : 0;
  }
  CHECK(wrong >= 10);
}

TEST_CASE("the runner shows a task that does not wait for the one before it") {
  int wrong = 0;
  for (int run = 0; run < 10; ++run) {
    CHECK(last_count(true) == 40);
    wrong += last_count(false) != 40 ? 1 : 0;
  }
  CHECK(wrong >= 5);
}

TEST_CASE("the runner shows a missing barrier or wait") {
  CHECK(survives(Fault::none));
  CHECK(!survives(Fault::no_block_barrier));
  CHECK(!survives(Fault::no_warp_barrier));
  CHECK(!survives(Fault::no_wait));
}

TEST_CASE("a launch that the GPU refuses throws CudaError") {
  const LaunchConfig too_much = {.blocks = 1, .threads = 64, .shared_bytes = 1 << 20};
  CHECK_THROWS_AS(launch<relay>("relay", too_much, nullptr, Fault::none), CudaError);
}
