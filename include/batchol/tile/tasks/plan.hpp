// The tasks into which a block divides a factorization, and where in shared memory each leaves its tile.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <batchol/core/standard.hpp>

namespace batchol::detail {

/// The rows, and the columns, of a task's tile.
inline constexpr int tile_order = 32;

/// `triangle_size` in 32 bits, which saves instructions in a task's loops.
__host__ __device__ constexpr int triangle_tiles(int side) { return side * (side + 1) / 2; }

/// What is factored along with A, in further rows of tiles.
enum class Border {
  none,
  /// The matrix is [A I; I 0]. The identity below A becomes L^-H, and the corner becomes -A^-1.
  identity
};

struct alignas(4) TileTask {
  /// In tiles. Those of the border and its corner come after A's.
  std::int8_t row, col;
  std::int8_t slot;
  /// The row of tiles that had the slot before, or -1.
  std::int8_t after;
};

/// The tasks for a matrix of `side` x `side` tiles, column after column. Tiles that stay zero have none.
///
/// The tiles of a row are needed until the column of that number is finished. Their slots then go to later tasks, so
/// that about n^2 / 4 elements are on chip at a time. Spare slots would cost the L1 cache more than they save in waits.
template <Border B>
class TilePlan {
 public:
  static constexpr int largest_side = B == Border::none ? 13 : 8;

  constexpr explicit TilePlan(int side) : side_(side), slots_(slots(side)) {
    // A queue of the free slots. That which was freed first is the least likely to be waited for.
    std::array<TileTask, capacity> freed{};
    int taken = -slots_;
    int given = 0;
    for (int col = 0; col < side; ++col) {
      for (int row = col; row < (B == Border::none ? side : side + col + 1); ++row, ++taken) {
        const TileTask source = taken < 0 ? task_at(0, 0, taken + slots_, -1) : freed[taken];
        tasks_[index(row, col)] = task_at(row, col, source.slot, source.after);
      }
      for (int k = 0; k <= col; ++k) freed[given++] = task_at(0, 0, tasks_[index(col, k)].slot, col);
    }
    int next = factor_tasks(side);
    for (int row = side; next < size(); ++row) {
      for (int col = side; col <= row; ++col) tasks_[next++] = task_at(row, col, -1, -1);
    }
  }

  /// The tasks that have a slot: all but the corner's, which come last.
  __host__ __device__ static constexpr int factor_tasks(int side) {
    return triangle_tiles(side) * (B == Border::none ? 1 : 2);
  }

  __host__ __device__ static constexpr int tasks(int side) { return triangle_tiles(side) * triangles; }

  static constexpr int slots(int side) {
    int most = 0;
    for (int done = 1; done <= side; ++done)
      most = std::max(most, done * (side - done + 1) + (B == Border::none ? 0 : triangle_tiles(done)));
    return most;
  }

  __host__ __device__ constexpr int side() const { return side_; }
  __host__ __device__ constexpr int slots() const { return slots_; }
  __host__ __device__ constexpr int size() const { return tasks(side_); }

  /// Of a task in one of A's columns.
  __host__ __device__ constexpr int index(int row, int col) const {
    return col * side_ + row - (B == Border::none ? triangle_tiles(col) : 0);
  }

  __host__ __device__ constexpr TileTask operator[](int index) const { return tasks_[index]; }

 private:
  /// Of tiles: A's, and with a border also those of L^-H and the corner.
  static constexpr int triangles = B == Border::none ? 1 : 3;
  static constexpr int capacity = triangle_tiles(largest_side) * triangles;

  static constexpr TileTask task_at(int row, int col, int slot, int after) {
    const auto narrow = [](int value) { return static_cast<std::int8_t>(value); };
    return {narrow(row), narrow(col), narrow(slot), narrow(after)};
  }

  int side_;
  int slots_;
  TileTask tasks_[capacity] = {};
};

}  // namespace batchol::detail
