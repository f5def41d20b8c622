// The SIMT runner: runs a CUDA kernel's source on the CPU, each thread a fiber.
//
// A warp runs alone from one block barrier to the next, and a lane alone from one warp-wide step to the next, in orders
// that keep changing. Threads thus drift as far apart as the kernel's barriers let them, and a missing one shows.
// Before any step, a warp may also stall until no other warp, of its own block or of another, can go on without it.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>

#include <vector_types.h>

namespace simt {

inline constexpr int warp_size = 32;

/// The built-in variables of the thread that is running.
struct BuiltIns {
  uint3 thread, block;
  dim3 threads, blocks;
};
extern BuiltIns built_ins;

/// Runs `kernel` as every thread of a one-dimensional grid. A barrier that not all threads reach aborts the program.
void run_grid(unsigned blocks, unsigned threads, std::size_t shared_bytes, const std::function<void()>& kernel);

/// If set, `run_grid` only calls this. It serves tests of the host's side, under a sanitizer that knows no fibers.
extern void (*instead_of_running)();

/// The block's dynamic shared memory: an allocation of the exact size, which starts as NaN.
void* shared_memory();

/// A whole warp calls it. Other blocks then run, in orders that show a missing wait. If no warp has `progressed` for
/// long, the program aborts.
void yield_to_blocks(bool progressed);

/// The same for the other warps of its block.
void yield_to_warps(bool progressed);

[[noreturn]] void fail(const char* what);

/// Rounds toward zero.
inline float truncated(double x) {
  const auto nearest = static_cast<float>(x);
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(nearest) - (std::abs(nearest) > std::abs(x) ? 1 : 0));
}

void sync_block();
void sync_warp();

/// What one lane hands to its warp.
using Parcel = std::array<std::uint64_t, 6>;
using Parcels = std::array<Parcel, warp_size>;

/// Waits for the whole warp, and returns each lane's parcel. They stay valid until this lane's next exchange.
const Parcels& exchange(const Parcel& own);
/// The two usual exchanges. Here they are optimised, and the sanitizers do not watch them.
std::uint64_t shuffle(std::uint64_t bits, unsigned lane);
unsigned ballot(bool vote);

/// Asynchronous copies land as late as they may: at the wait. Until then their destination holds NaN.
void start_copy(void* shared, const void* global, std::size_t bytes);
void commit_copies();
void wait_for_copies(std::size_t pending_groups);

}  // namespace simt
