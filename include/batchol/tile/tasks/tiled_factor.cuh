// A block's Cholesky factorization, from global memory through a `TileGraph`.
#pragma once

#include <concepts>
#include <cstddef>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/core/callable.hpp>
#include <batchol/core/matrix.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/tasks/graph.cuh>
#include <batchol/tile/tasks/tiled_matrix.cuh>

namespace batchol::detail {

/// The factorization of a matrix A of order `n` > 0.
///
/// A factor's first column often outweighs all others and has like entries, as in a constant plus a diagonal. Every
/// element would then bear the error of the same TF32 product, up to 8 roundoffs. So `float` keeps that column apart:
/// the block works it out first, and each task subtracts its share with plain FMA.
template <Scalar T, Border B = Border::none>
class TiledFactor {
 public:
  static constexpr int apart = std::same_as<Real<T>, float> ? 1 : 0;

  static constexpr std::size_t bytes(int side) {
    return TileGraph<T, B>::bytes(side) + sizeof(T) * apart * tile_order * (side + border_tiles);
  }

  __device__ __forceinline__ TiledFactor(const TilePlan<B>& plan, Matrix<const T> a, int n, void* memory)
      : graph_(plan, n, memory), a_(a, graph_.padding()) {}

  __device__ __forceinline__ const TileGraph<T, B>& graph() const { return graph_; }

  /// The block factors A into `l`, and sets `info`. It does not end in a barrier. Unless `upcoming` is 0, a like matrix
  /// that lies so many elements after A is soon to be factored.
  __device__ __forceinline__ void store_to(Matrix<T> l, int& info, std::ptrdiff_t upcoming) const
    requires(B == Border::none)
  {
    const TiledMatrix<T, apart> tiles(l, graph_.padding());
    run([&](int row, T entry) { tiles(row, graph_.padding()) = entry; },
        [&](TileTask task, RegisterTile<T>& tile) {
          tiles.store(task.row, task.col, graph_.finish(task, tile));
          graph_.release(task);
          report(task, info);
        },
        upcoming);
  }

  /// The block calls `first(row, entry)` for the entries of a column that is kept apart. Each warp calls
  /// `finish(task, tile)` for its tasks, with the share of all earlier columns subtracted.
  template <Callable<int, T> First, Callable<TileTask, RegisterTile<T>&> Finish>
  __device__ __forceinline__ void run(First first, Finish finish, std::ptrdiff_t upcoming) const {
    const int side = graph_.side();
    graph_.run(
        [&](TileTask task, RegisterTile<T>& tile) {
          if (B == Border::none || task.row < side) a_.load(task.row, task.col, tile);
        },
        [&] { take_first_column(first); },
        [&](TileTask next, bool starts_over) {
          if (next.row < side && (!starts_over || upcoming != 0))
            a_.prefetch(next.row, next.col, starts_over ? upcoming : 0);
        },
        [&](TileTask task, RegisterTile<T>& tile) {
          complete_diagonal(task, tile);
          subtract_first_column(task, tile);
          graph_.subtract_earlier(task, tile);
          finish(task, tile);
        });
  }

  /// The warp of a finished task sets `info`, if that task has the last pivot.
  __device__ __forceinline__ void report(TileTask task, int& info) const {
    if (task.row != task.col || task.col + 1 != graph_.side()) return;
    const int status = graph_.status();
    if (lane_index() == 0) info = status;
  }

 private:
  /// Of the identity, only the first row has an entry in the first column.
  static constexpr int border_tiles = B == Border::identity ? 1 : 0;

  /// Of the column that is kept apart, counted with the padding. It is zero down to the diagonal.
  __device__ __forceinline__ T& first_column(int row) const {
    return arch::shared_at<T>(graph_.end() + row * unsigned{sizeof(T)});
  }

  template <Callable<int, T> First>
  __device__ __forceinline__ void take_first_column(First first) const {
    if constexpr (apart > 0) {
      const int col = graph_.padding();
      const int end = graph_.side() * tile_order;
      const Real<T> pivot = real_part(a_(col, col));
#pragma unroll 1
      for (int row = (col & -tile_order) + thread_index(); row < end + border_tiles * tile_order;
           row += thread_count()) {
        const bool below = row > col && row < end;
        const T scaled = (below ? a_(row, col) : T(1)) * take_root(pivot).inverse_root;
        first_column(row) = below || row == end + col % tile_order ? scaled : T(0);
        if (below) first(row, scaled);
      }
    }
  }

  /// Gives the padding and the border their ones.
  __device__ __forceinline__ void complete_diagonal(TileTask task, RegisterTile<T>& tile) const {
    const bool is_border = B == Border::identity && task.row == graph_.side() + task.col;
    if (!is_border && (task.row != task.col || task.col >= graph_.side())) return;
    const int ones = is_border ? tile_order : graph_.padding() - task.col * tile_order;
    if (ones <= 0) return;
    tile.for_each_held([&](int down, int right, T& x) {
      if (tile.is_on_diagonal(down, right) && down + tile.lane_row() < ones) x = 1;
    });
  }

  __device__ __forceinline__ void subtract_first_column(TileTask task, RegisterTile<T>& tile) const {
    if constexpr (apart > 0) {
      const int side = graph_.side();
      if (B == Border::identity && (task.row > side + graph_.first_tile() || task.col >= side)) return;
      const int top = min(task.row, side) * tile_order + tile.lane_row();
      const int left = task.col * tile_order + tile.lane_col();
      tile.for_each_held([&](int down, int right, T& x) {
        x = minus_product(x, first_column(top + down), first_column(left + right));
      });
    }
  }

  TileGraph<T, B> graph_;
  TiledMatrix<const T, apart> a_;
};

}  // namespace batchol::detail
