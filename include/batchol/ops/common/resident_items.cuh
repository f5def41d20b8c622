// How the `Resident` kernels divide a block among several items.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/base/integer.hpp>
#include <batchol/core/device.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/layout/strip.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int resident_most_threads = 256;

/// A block has `slots` items. Each thread helps to copy one of them, and some then work on one, not always the same.
template <Scalar T>
struct ResidentItems {
  /// An item takes `bytes`, and `workers` threads in groups of `lanes`. `least_slots` is a power of two.
  ResidentItems(std::size_t bytes, int workers, int lanes, int least_slots, bool interleaved_items, std::int64_t count,
                const Device& device)
      : interleaved(interleaved_items) {
    // Groups that read the same elements of neighbouring items must not meet in a bank.
    const std::size_t group_bytes = std::clamp<std::size_t>(lanes * sizeof(T), 16, 64);
    slot_bytes = static_cast<unsigned>((ceil_div(bytes, group_bytes) | 1) * group_bytes);

    constexpr int usual_threads = resident_most_threads / 2;
    // A multiprocessor should run out of registers and of shared memory together.
    constexpr std::size_t bytes_per_thread = sizeof(T) == 4 ? 256 : 384;
    const int wanted = std::max(workers, round_up(static_cast<int>(ceil_div(bytes, bytes_per_thread)), strip_width));
    const std::int64_t spread = ceil_div(count, std::max(device.multiprocessors, 1));
    slots = std::max(1, static_cast<int>(std::min<std::int64_t>(usual_threads / wanted, spread)));
    slots = round_up(slots, least_slots);
    const int busy = round_up(std::min(slots * wanted, resident_most_threads), warp_size);
    threads = slots == spread ? std::max(busy, usual_threads) : busy;
    copiers = threads / slots & -strip_width;
  }

  [[nodiscard]] ItemGrid grid(std::int64_t blocks_per_item = 1) const {
    return {.threads = threads,
            .shared_bytes = std::size_t{slot_bytes} * slots,
            .items_per_block = slots,
            .blocks_per_item = blocks_per_item};
  }

  struct Copier {
    /// `slots` or more, if the thread is left over.
    int slot;
    Team team;
  };

  /// Neighbouring threads meet in memory: they take the same item, or else interleaved ones.
  __device__ __forceinline__ Copier copier() const {
    const auto [high, low] = divided(thread_index(), interleaved ? slots : copiers);
    if (!interleaved) return {high, {low, copiers}};
    return {high < copiers ? low : slots, {high, copiers}};
  }

  __device__ __forceinline__ T* memory(int slot) const {
    return reinterpret_cast<T*>(arch::dynamic_shared<std::byte>() + (slot < slots ? slot : 0) * slot_bytes);
  }

  int slots, threads;
  /// The threads that copy each item.
  int copiers;
  unsigned slot_bytes;
  bool interleaved;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
