// A block's Cholesky factorization, from global memory through a `TileGraph`.
#pragma once

#include <concepts>
#include <cstddef>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/base/callable.hpp>
#include <batchol/core/matrix.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/tasks/graph.cuh>
#include <batchol/tile/tasks/tiled_matrix.cuh>

namespace batchol::detail {

/// The factorization of a matrix A of order `n` > 0. The whole block calls each method, and none ends in a barrier.
/// Unless `upcoming` is 0, a like matrix that lies so many elements after A is soon to be factored.
///
/// A factor's first column often outweighs all others and has like entries, as in a constant plus a diagonal. Every
/// element would then bear the error of the same TF32 product, up to 8 roundoffs. So `float` keeps that column apart:
/// the block works it out first, and each task subtracts its share with plain FMA.
template <TileStore Store>
class TiledFactor {
  using T = typename Store::Value;

 public:
  /// Besides the store's.
  __host__ __device__ static constexpr unsigned bytes(int side) {
    return TileGraph<Store>::bytes(side) + unsigned{sizeof(T)} * apart * tile_order * side;
  }

  __device__ __forceinline__ TiledFactor(const TilePlan& plan, Matrix<const T> a, int n, Store store, T* memory)
      : graph_(plan, n, store, arch::shared_address(memory)), a_(a, graph_.padding()) {}

  /// Factors A into `l`, and sets `info`.
  __device__ __forceinline__ void factor_into(Matrix<T> l, int& info, std::ptrdiff_t upcoming,
                                              bool zero_other = false) const {
    const TiledMatrix<T, apart> tiles(l, graph_.padding());
    const auto store = [&](TileTask task, const Finished& tile) {
      tiles.store(task.row, task.col, tile, [&](int i) { return first_column(task.row * tile_order + i); }, zero_other);
    };
    const auto recall = [&](TileTask task, RegisterTile<T>& tile) {
      if constexpr (Store::evicts) {
        // The stored columns are summed apart from A, so that the error grows no further than it does on chip.
        graph_.subtract_stored(task, tile, [&](int row, int col) { return tiles.block(row, col); });
        a_.add_to(task.row, task.col, tile);
      }
    };
    run(recall, store, info, upcoming);
  }

  /// The same for a factor that is wanted only on chip.
  __device__ __forceinline__ void factor(int& info, std::ptrdiff_t upcoming) const {
    run([](TileTask /*task*/, RegisterTile<T>& /*tile*/) {}, [](TileTask /*task*/, const Finished& /*tile*/) {}, info,
        upcoming);
  }

  /// After a barrier, and before another, this gives the store the column that was kept apart.
  __device__ __forceinline__ void complete() const
    requires(!Store::reuses_room)
  {
    if constexpr (apart > 0) {
      const Finished whole = graph_.tile_at(0, 0);
      const int col = graph_.padding();
      for (int row = col + 1 + thread_index(); row < graph_.side() * tile_order; row += thread_count())
        whole.panel(whole.row + row, whole.col + col) = first_column(row);
    }
  }

 private:
  using Finished = typename TileGraph<Store>::Finished;

  static constexpr int apart = std::same_as<Real<T>, float> ? 1 : 0;

  /// For each of its tasks, a warp calls `recall(task, tile)` first, and `finished(task, tile)` last. If the store
  /// evicts columns, `recall` loads the tile.
  template <Callable<TileTask, RegisterTile<T>&> Recall, Callable<TileTask, const Finished&> Take>
  __device__ __forceinline__ void run(Recall recall, Take finished, int& info, std::ptrdiff_t upcoming) const {
    graph_.run(
        [&](TileTask task, RegisterTile<T>& tile) {
          if constexpr (!Store::evicts) a_.load(task.row, task.col, tile);
        },
        [&] { take_first_column(); },
        [&](TileTask next, bool starts_over) {
          if (!starts_over || upcoming != 0) a_.prefetch(next.row, next.col, starts_over ? upcoming : 0);
        },
        [&](TileTask task, RegisterTile<T>& tile) {
          recall(task, tile);
          complete_diagonal(task, tile);
          subtract_first_column(task, tile);
          graph_.subtract_earlier(task, tile);
          finished(task, graph_.finish(task, tile));
          graph_.release(task);
          if (task.col + 1 < graph_.side()) return;
          const int status = graph_.status();
          if (lane_index() == 0) info = status;
        });
  }

  /// Of the column that is kept apart, counted with the padding. It is zero down to the diagonal.
  __device__ __forceinline__ T& first_column(int row) const {
    return arch::shared_at<T>(graph_.end() + row * unsigned{sizeof(T)});
  }

  __device__ __forceinline__ void take_first_column() const {
    if constexpr (apart > 0) {
      const int col = graph_.padding();
      const Real<T> pivot = real_part(a_(col, col));
#pragma unroll 1
      for (int row = (col & -tile_order) + thread_index(); row < graph_.side() * tile_order; row += thread_count()) {
        const T scaled = a_(max(row, col), col) * take_root(pivot).inverse_root;
        first_column(row) = row > col ? scaled : T(0);
      }
    }
  }

  /// Gives the padding its ones.
  __device__ __forceinline__ void complete_diagonal(TileTask task, RegisterTile<T>& tile) const {
    const int ones = graph_.padding() - task.col * tile_order;
    if (task.row != task.col || ones <= 0) return;
    tile.for_each_held([&](int down, int right, T& x) {
      if (tile.is_on_diagonal(down, right) && down + tile.lane_row() < ones) x = 1;
    });
  }

  __device__ __forceinline__ void subtract_first_column(TileTask task, RegisterTile<T>& tile) const {
    if constexpr (apart > 0) {
      const int top = task.row * tile_order + tile.lane_row();
      const int left = task.col * tile_order + tile.lane_col();
      tile.for_each_held([&](int down, int right, T& x) {
        x = minus_product(x, first_column(top + down), first_column(left + right));
      });
    }
  }

  TileGraph<Store> graph_;
  TiledMatrix<const T, apart> a_;
};

}  // namespace batchol::detail
