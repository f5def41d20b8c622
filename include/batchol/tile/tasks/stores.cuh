// Where the tasks of a factorization leave their tiles: in slots that are used again, or in a whole triangle.
#pragma once

#include <concepts>
#include <cstddef>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/product/register_tile.cuh>
#include <batchol/tile/tasks/plan.hpp>

namespace batchol::detail {

/// The tile of a panel that starts at (`row`, `col`). In a packed panel it may reach out of the triangle.
template <Scalar T, bool Packed>
struct SharedTile {
  __device__ __forceinline__ Strip<T> strip(int within) const { return panel.strip(col + within).from_row(row); }

  /// The first row of that strip which exists.
  __device__ __forceinline__ int first_row(int within) const { return Packed ? col + within - row : 0; }

  /// Eight rows of a strip. Where they do not exist, others of the same tile stand in for them.
  __device__ __forceinline__ Strip<T> block(int down, int within) const {
    if constexpr (Packed) {
      const int left = max(col + within, 0);
      return panel.strip(left).from_row(max(row + down, left));
    } else {
      return strip(within).from_row(down);
    }
  }

  Panel<T, Packed> panel;
  int row, col;
};

/// The slots of a `TilePlan`, and behind them the pivots of each column of tiles. Unless it `Evicts`, the plan has no
/// stored columns.
template <Scalar T, bool Evicts = false>
class TileSlots {
 public:
  using Value = T;
  static constexpr bool reuses_room = true;
  static constexpr bool evicts = Evicts;

  __host__ __device__ static constexpr unsigned bytes(int side, int stored) {
    return slot_bytes * TilePlan::slots(side, stored) + column_bytes * side;
  }

  __device__ __forceinline__ TileSlots(T* memory, int side, int stored)
      : slots_(arch::shared_address(memory)), columns_(slots_ + TilePlan::slots(side, stored) * slot_bytes) {}

  __device__ __forceinline__ SharedTile<T, false> at(int /*row*/, int col, int slot) const {
    return {Panel<T>::apart(Strip<T>(slots_ + slot * slot_bytes), pitch, columns_ + col * column_bytes), 0, 0};
  }

 private:
  /// A spare row puts a tile's strips in different banks, unless one row spans them all.
  static constexpr int pitch = tile_order + (sizeof(T) < 16 ? 1 : 0);
  static constexpr unsigned slot_bytes = Panel<T>::strip_bytes(pitch, tile_order);
  static constexpr unsigned column_bytes = Panel<T>::bytes(0, tile_order);

  unsigned slots_, columns_;
};

/// A triangle that keeps the whole factor for what comes after, behind an identity that makes up its order.
template <Scalar T>
class TileTriangle {
 public:
  using Value = T;
  static constexpr bool reuses_room = false;
  static constexpr bool evicts = false;

  /// Of the triangle for a matrix of order `n`: a product takes whole strips.
  template <std::integral Integer>
  __host__ __device__ static constexpr Integer order(Integer n) {
    return round_up(n, strips_at_once<T> * strip_width);
  }

  __device__ __forceinline__ TileTriangle(Panel<T, true> triangle, int n, int side)
      : triangle_(triangle), origin_(side * tile_order - order(n)) {}

  __device__ __forceinline__ SharedTile<T, true> at(int row, int col, int /*slot*/) const {
    return {triangle_, row * tile_order - origin_, col * tile_order - origin_};
  }

 private:
  Panel<T, true> triangle_;
  int origin_;
};

template <class Store>
concept TileStore = std::same_as<Store, TileSlots<typename Store::Value, Store::evicts>> ||
                    std::same_as<Store, TileTriangle<typename Store::Value>>;

}  // namespace batchol::detail
