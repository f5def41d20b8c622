#include "runner.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <numeric>
#include <random>
#include <vector>

#include "fiber.hpp"

namespace simt {

BuiltIns built_ins;
void (*instead_of_running)() = nullptr;

namespace {

enum class Waiting { for_warp, for_block, for_next_kernel };

struct Copy {
  void* to;
  const void* from;
  std::size_t bytes;
  std::size_t group;
};

void thread_main();

struct Thread {
  Fiber fiber{thread_main};
  Waiting waiting = Waiting::for_next_kernel;
  std::size_t exchanges = 0;
  std::size_t groups = 0;
  std::deque<Copy> copies;
};

/// Two sets in turn: a lane may hand in its next parcel while others still read the last.
using Mailbox = std::array<std::array<Parcel, warp_size>, 2>;

struct Machine {
  std::mutex one_grid_at_a_time;
  std::deque<Thread> threads;
  std::array<Mailbox, 32> mailboxes{};
  std::vector<std::byte> shared;
  const std::function<void()>* kernel = nullptr;
  Thread* running = nullptr;
  std::minstd_rand random{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat
};

Machine machine;

[[noreturn]] void fail(const char* what) {
  std::fprintf(stderr, "SIMT runner: block %u, near thread %u: %s\n", built_ins.block.x, built_ins.thread.x, what);
  std::abort();
}

void wait(Waiting reason) {
  machine.running->waiting = reason;
  Fiber::suspend();
}

void thread_main() {
  for (;;) {
    (*machine.kernel)();
    if (!machine.running->copies.empty()) fail("a thread ended without waiting for its asynchronous copies");
    wait(Waiting::for_next_kernel);
  }
}

/// 0 to `count` - 1: forwards, backwards or shuffled.
std::vector<unsigned> some_order(unsigned count) {
  std::vector<unsigned> order(count);
  std::iota(order.begin(), order.end(), 0);
  const auto kind = machine.random() % 3;
  if (kind == 1) std::ranges::reverse(order);
  if (kind == 2) std::ranges::shuffle(order, machine.random);
  return order;
}

/// Runs a warp to the next block barrier or to its end, and says which.
Waiting run_warp(unsigned warp) {
  for (;;) {
    // Flipping bits of the lane's number can put either of any two lanes first.
    const unsigned flips = machine.random() % warp_size;
    const Thread& first = machine.threads[warp * warp_size + flips];
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      built_ins.thread.x = warp * warp_size + (lane ^ flips);
      Thread& thread = machine.threads[built_ins.thread.x];
      machine.running = &thread;
      thread.fiber.resume();
      if (thread.waiting != first.waiting || thread.exchanges != first.exchanges) {
        fail("the lanes of a warp wait for different things");
      }
    }
    if (first.waiting != Waiting::for_warp) return first.waiting;
  }
}

void run_block(unsigned warps) {
  for (unsigned t = 0; t < warps * warp_size; ++t) machine.threads[t].exchanges = 0;
  for (unsigned finished = 0; finished < warps;) {
    for (const unsigned warp : some_order(warps)) finished += run_warp(warp) == Waiting::for_next_kernel ? 1 : 0;
    if (finished != 0 && finished != warps) fail("some warps ended while others wait at a barrier");
  }
}

}  // namespace

void run_grid(unsigned blocks, unsigned threads, std::size_t shared_bytes, const std::function<void()>& kernel) {
  if (instead_of_running != nullptr) {
    instead_of_running();
    return;
  }
  const std::scoped_lock lock(machine.one_grid_at_a_time);
  if (threads % warp_size != 0) fail("a block must be whole warps");
  while (machine.threads.size() < threads) machine.threads.emplace_back();
  machine.kernel = &kernel;
  machine.shared = std::vector<std::byte>(shared_bytes);
  built_ins = {.thread = {}, .block = {}, .threads = dim3(threads), .blocks = dim3(blocks)};
  for (const unsigned block : some_order(blocks)) {
    built_ins.block.x = block;
    std::ranges::fill(machine.shared, std::byte{0xff});
    run_block(threads / warp_size);
  }
}

void* shared_memory() { return machine.shared.data(); }

void sync_block() { wait(Waiting::for_block); }

void sync_warp() { wait(Waiting::for_warp); }

const std::array<Parcel, warp_size>& exchange(const void* value, std::size_t bytes) {
  auto& parcels = machine.mailboxes[built_ins.thread.x / warp_size][machine.running->exchanges++ % 2];
  std::memcpy(&parcels[built_ins.thread.x % warp_size], value, bytes);
  sync_warp();
  return parcels;
}

void start_copy(void* shared, const void* global, std::size_t bytes) {
  std::memset(shared, 0xff, bytes);
  machine.running->copies.push_back({shared, global, bytes, machine.running->groups});
}

void commit_copies() { ++machine.running->groups; }

void wait_for_copies(std::size_t pending_groups) {
  std::deque<Copy>& copies = machine.running->copies;
  for (; !copies.empty() && copies.front().group + pending_groups < machine.running->groups; copies.pop_front()) {
    std::memcpy(copies.front().to, copies.front().from, copies.front().bytes);
  }
}

}  // namespace simt
