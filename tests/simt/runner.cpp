#include "runner.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "fiber.hpp"

namespace simt {

BuiltIns built_ins;
void (*instead_of_running)() = nullptr;

namespace {

enum class Waiting { for_warp, for_block, for_other_warps, for_other_blocks, for_next_kernel, stalled };

struct Copy {
  /// Volatile, so that no loop becomes a call of `memcpy`, which AddressSanitizer makes slow.
  volatile std::uint32_t* to;
  const std::uint32_t* from;
  std::size_t words;
  std::size_t group;
};

void thread_main();

struct Thread {
  Fiber fiber{thread_main};
  Waiting waiting = Waiting::for_next_kernel;
  /// Whether it has yielded because a flag was not yet set.
  bool polls = false;
  std::size_t exchanges = 0;
  std::size_t groups = 0;
  std::deque<Copy> copies;
};

struct Warp {
  std::array<Thread, warp_size> lanes;
  /// Two sets in turn: a lane may hand in its next parcel while others still read the last.
  std::array<Parcels, 2> mailbox{};
};

/// A block that has started.
struct Block {
  unsigned index = 0;
  std::deque<Warp> warps;
  std::vector<std::byte> shared;
  /// The warps that have not yet come to the next barrier, or to their end.
  std::vector<unsigned> under_way;
  unsigned finished = 0, stalled = 0;
  /// Whether other blocks may run beside it, which is so once it has yielded to them.
  bool overlaps = false;
  /// Whether a warp has done what another of the block may wait for.
  bool signalled = false;
};

/// A warp that stands still until nothing else can run.
struct Stall {
  Block* block;
  unsigned warp;
};

struct Machine {
  std::mutex one_grid_at_a_time;
  /// Places for resident blocks, which keep their fibers.
  std::array<Block, 6> places;
  const std::function<void()>* kernel = nullptr;
  Block* block = nullptr;
  Warp* warp = nullptr;
  Thread* running = nullptr;
  /// The lanes of a warp take turns, from this one on. Flipping bits of their numbers can put either of any two first.
  unsigned first_lane = 0;
  Fiber scheduler;
  /// Whether any warp has done more than look at a flag.
  bool progressed = false;
  /// A warp stalls before one in that many steps, and more often after a barrier.
  unsigned steps_per_stall = 1;
  /// The last goes on first, so that a stall outlasts all those that come after it.
  std::vector<Stall> stalls;
  std::minstd_rand random{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat
};

Machine machine;

/// Makes a lane of the running warp the running thread.
Fiber& enter_lane(unsigned lane) {
  built_ins.thread.x = built_ins.thread.x / warp_size * warp_size + lane;
  machine.running = &machine.warp->lanes[lane];
  return machine.running->fiber;
}

/// A lane hands over straight to the next. They stand at the same place in the code, so the CPU predicts its returns.
void wait(Waiting reason) {
  Thread& own = *machine.running;
  const Thread& first = machine.warp->lanes[machine.first_lane];
  own.waiting = reason;
  if (own.waiting != first.waiting || own.exchanges != first.exchanges)
    fail("the lanes of a warp wait for different things");
  const unsigned turn = (built_ins.thread.x % warp_size ^ machine.first_lane) + 1;
  own.fiber.switch_to(turn < warp_size ? enter_lane(turn ^ machine.first_lane) : machine.scheduler);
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

/// Runs a warp until it has to wait for more than its own lanes, or stalls.
Waiting run_warp(unsigned warp) {
  machine.warp = &machine.block->warps[warp];
  built_ins.thread.x = warp * warp_size;
  Thread& leader = machine.warp->lanes[0];
  // One more look at a flag is no cause to stall. Such stalls would pile up on the one that they all wait for.
  constexpr int steps_per_look = 3;
  int spared = std::exchange(leader.polls, false) ? steps_per_look : 0;
  for (unsigned odds = leader.waiting == Waiting::for_block ? 4 : machine.steps_per_stall;;
       odds = machine.steps_per_stall) {
    if (spared-- <= 0 && machine.random() % odds == 0) return Waiting::stalled;
    machine.first_lane = machine.random() % warp_size;
    machine.scheduler.switch_to(enter_lane(machine.first_lane));
    if (leader.waiting != Waiting::for_warp) return leader.waiting;
  }
}

void start(Block& block, unsigned index, std::size_t shared_bytes) {
  while (block.warps.size() * warp_size < built_ins.threads.x) block.warps.emplace_back();
  for (Warp& warp : block.warps) {
    for (Thread& thread : warp.lanes) thread.exchanges = 0;
  }
  block.index = index;
  block.shared = std::vector(shared_bytes, std::byte{0xff});
  block.under_way = some_order(built_ins.threads.x / warp_size);
  block.finished = 0;
  block.overlaps = false;
  machine.progressed = true;
}

void end_last_stall() {
  const auto [block, warp] = machine.stalls.back();
  machine.stalls.pop_back();
  block->under_way.push_back(warp);
  --block->stalled;
}

/// Runs a block until each warp that is under way has yielded to other blocks, or stalls. Returns whether it has ended.
bool advance(Block& block) {
  const unsigned warps = built_ins.threads.x / warp_size;
  machine.block = &block;
  built_ins.block.x = block.index;
  for (;;) {
    bool awaits_warps = false;
    block.signalled = false;
    std::erase_if(block.under_way, [&](unsigned warp) {
      const Waiting waiting = run_warp(warp);
      block.finished += waiting == Waiting::for_next_kernel ? 1 : 0;
      block.stalled += waiting == Waiting::stalled ? 1 : 0;
      if (waiting == Waiting::stalled) machine.stalls.push_back({&block, warp});
      machine.progressed |= waiting == Waiting::for_block || waiting == Waiting::for_next_kernel;
      awaits_warps |= waiting == Waiting::for_other_warps;
      return waiting != Waiting::for_other_blocks && waiting != Waiting::for_other_warps;
    });
    if (awaits_warps && block.signalled) continue;
    if (block.stalled > 0 && !block.overlaps) {
      end_last_stall();
      continue;
    }
    if (awaits_warps && !block.overlaps) fail("deadlock: every warp waits for another");
    if (!block.under_way.empty() || block.stalled > 0) return false;
    if (block.finished == warps) return true;
    if (block.finished != 0) fail("some warps ended while others wait at a barrier");
    block.under_way = some_order(warps);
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
  machine.kernel = &kernel;
  built_ins = {.thread = {}, .block = {}, .threads = dim3(threads), .blocks = dim3(blocks)};

  // A block that yields stays resident, and more start beside it. The last resident one runs first, as far as it can.
  // That is the newest, so that a block reads too early; or they are in any order, so that one also writes too early.
  machine.steps_per_stall = 16U << machine.random() % 8;
  const std::size_t capacity = machine.random() % 8 == 0 ? 1 : machine.places.size();
  const bool newest_first = machine.random() % 3 == 0;
  std::vector<unsigned> waiting = some_order(blocks);
  std::vector<Block*> resident;
  std::vector<Block*> vacant;
  for (std::size_t place = capacity; place-- > 0;) vacant.push_back(&machine.places[place]);
  for (int idle_rounds = 0; !waiting.empty() || !resident.empty();) {
    machine.progressed = false;
    if (!waiting.empty() && !vacant.empty()) {
      start(*resident.emplace_back(vacant.back()), waiting.back(), shared_bytes);
      vacant.pop_back();
      waiting.pop_back();
      if (advance(*resident.back())) {
        vacant.push_back(resident.back());
        resident.pop_back();
      } else if (!newest_first) {
        std::swap(resident.back(), resident[machine.random() % resident.size()]);
      }
      continue;
    }
    for (auto block = resident.end(); block != resident.begin() && !machine.progressed;) {
      if (!advance(**--block)) continue;
      vacant.push_back(*block);
      block = resident.erase(block);
    }
    if (!machine.progressed && !machine.stalls.empty()) {
      end_last_stall();
      machine.progressed = true;
    }
    idle_rounds = machine.progressed ? 0 : idle_rounds + 1;
    if (idle_rounds > 100) fail("deadlock: every resident block waits for another");
  }
}

void yield_to_blocks(bool progressed) {
  machine.progressed |= progressed;
  machine.block->overlaps = true;
  machine.running->polls = !progressed;
  wait(Waiting::for_other_blocks);
}

void yield_to_warps(bool progressed) {
  machine.block->signalled |= progressed;
  wait(Waiting::for_other_warps);
}

void fail(const char* what) {
  std::fprintf(stderr, "SIMT runner: block %u, near thread %u: %s\n", built_ins.block.x, built_ins.thread.x, what);
  std::abort();
}

void* shared_memory() { return machine.block->shared.data(); }

void sync_block() { wait(Waiting::for_block); }

void sync_warp() { wait(Waiting::for_warp); }

const Parcels& exchange(const Parcel& own) {
  Parcels& parcels = machine.warp->mailbox[machine.running->exchanges++ % 2];
  parcels[built_ins.thread.x % warp_size] = own;
  sync_warp();
  return parcels;
}

std::uint64_t shuffle(std::uint64_t bits, unsigned lane) { return exchange({bits})[lane][0]; }

unsigned ballot(bool vote) {
  const Parcels& lanes = exchange({vote ? 1U : 0U});
  unsigned votes = 0;
  for (int lane = 0; lane < warp_size; ++lane) votes |= lanes[lane][0] << lane;
  return votes;
}

void start_copy(void* shared, const void* global, std::size_t bytes) {
  const Copy& copy = machine.running->copies.emplace_back(Copy{static_cast<std::uint32_t*>(shared),
                                                               static_cast<const std::uint32_t*>(global), bytes / 4,
                                                               machine.running->groups});
  for (std::size_t k = 0; k < copy.words; ++k) copy.to[k] = ~0U;
}

void commit_copies() { ++machine.running->groups; }

void wait_for_copies(std::size_t pending_groups) {
  std::deque<Copy>& copies = machine.running->copies;
  for (; !copies.empty() && copies.front().group + pending_groups < machine.running->groups; copies.pop_front()) {
    for (std::size_t k = 0; k < copies.front().words; ++k) copies.front().to[k] = copies.front().from[k];
  }
}

}  // namespace simt
