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
class TilePlan {
 public:
  static constexpr int largest_side = 13;

  constexpr explicit TilePlan(int side) : side_(side) {
    // A queue of the free slots. That which was freed first is the least likely to be waited for.
    std::array<TileTask, capacity> freed{};
    int taken = -slots(side);
    int given = 0;
    for (int col = 0; col < side; ++col) {
      for (int row = col; row < side; ++row, ++taken) {
        const TileTask source = taken < 0 ? task_at(0, 0, taken + slots(side), -1) : freed[taken];
        tasks_[index(row, col)] = task_at(row, col, source.slot, source.after);
      }
      for (int k = 0; k <= col; ++k) freed[given++] = task_at(0, 0, tasks_[index(col, k)].slot, col);
    }
  }

  __host__ __device__ static constexpr int tasks(int side) { return side * (side + 1) / 2; }

  /// The most tiles are needed half way: those of the finished columns, in the rows that are still open.
  __host__ __device__ static constexpr int slots(int side) { return (side + 1) * (side + 1) / 4; }

  __host__ __device__ constexpr int side() const { return side_; }
  __host__ __device__ constexpr int size() const { return tasks(side_); }
  __host__ __device__ constexpr int index(int row, int col) const { return col * side_ + row - tasks(col); }
  __host__ __device__ constexpr TileTask operator[](int index) const { return tasks_[index]; }

 private:
  static constexpr int capacity = largest_side * (largest_side + 1) / 2;

  static constexpr TileTask task_at(int row, int col, int slot, int after) {
    const auto narrow = [](int value) { return static_cast<std::int8_t>(value); };
    return {narrow(row), narrow(col), narrow(slot), narrow(after)};
  }

  int side_;
  TileTask tasks_[capacity] = {};
};

}  // namespace batchol::detail
