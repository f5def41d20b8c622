// The tasks into which a block divides a factorization, and where in shared memory each leaves its tile.
#pragma once

#include <array>
#include <cstdint>

#include <batchol/base/standard.hpp>

namespace batchol::detail {

struct alignas(4) TileTask {
  /// In tiles.
  std::int8_t row, col;
  std::int8_t slot;
  /// The row of tiles that had the slot before, or -1.
  std::int8_t after;
};

/// The tasks for a matrix of `side` x `side` tiles, column after column.
///
/// The tiles of a row are needed until the column of that number is finished. Their slots then go to later tasks, so
/// that about n^2 / 4 elements are on chip at a time. Spare slots would cost the L1 cache more than they save in waits.
///
/// Where even those do not fit, the first few columns give their slots up as soon as they are `stored`, and later tasks
/// read them back from global memory.
class TilePlan {
 public:
  static constexpr int largest_side = 18;

  constexpr explicit TilePlan(int side, int stored = 0) : side_(side), stored_(stored) {
    // A queue of the free slots. That which was freed first is the least likely to be waited for.
    std::array<TileTask, capacity> freed{};
    int taken = -slots(side, stored);
    int given = 0;
    for (int col = 0; col < side; ++col) {
      for (int row = col; row < side; ++row, ++taken) {
        const TileTask source = taken < 0 ? task_at(0, 0, taken + slots(side, stored), -1) : freed[taken];
        tasks_[index(row, col)] = task_at(row, col, source.slot, source.after);
      }
      const auto give_up = [&](int row, int k) { freed[given++] = task_at(0, 0, tasks_[index(row, k)].slot, col); };
      for (int row = col; row < side && col < stored; ++row) give_up(row, col);
      for (int k = stored; k <= col; ++k) give_up(col, k);
    }
  }

  __host__ __device__ static constexpr int tasks(int side) { return side * (side + 1) / 2; }

  /// The most tiles are needed half way: those of the finished columns, in the rows that are still open.
  /// A stored column needs a slot for each row.
  __host__ __device__ static constexpr int slots(int side, int stored = 0) {
    const int half_way = (side - stored + 1) * (side - stored + 1) / 4;
    return half_way > side ? half_way : side;
  }

  __host__ __device__ constexpr int side() const { return side_; }
  __host__ __device__ constexpr int stored() const { return stored_; }
  __host__ __device__ constexpr int size() const { return tasks(side_); }
  __host__ __device__ constexpr int index(int row, int col) const { return col * side_ + row - tasks(col); }
  __host__ __device__ constexpr TileTask operator[](int index) const { return tasks_[index]; }

 private:
  static constexpr int capacity = largest_side * (largest_side + 1) / 2;

  static constexpr TileTask task_at(int row, int col, int slot, int after) {
    const auto narrow = [](int value) { return static_cast<std::int8_t>(value); };
    return {narrow(row), narrow(col), narrow(slot), narrow(after)};
  }

  int side_, stored_;
  TileTask tasks_[capacity] = {};
};

}  // namespace batchol::detail
