// A factorization as a graph of tasks, one for each tile, which the warps of a block run with no barrier between them.
#pragma once

#include <batchol/arch/signal.cuh>
#include <batchol/base/callable.hpp>
#include <batchol/tile/factor/panel_factor.cuh>
#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/product/register_tile.cuh>
#include <batchol/tile/solve/panel_solve.cuh>
#include <batchol/tile/tasks/plan.hpp>
#include <batchol/tile/tasks/stores.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// The tasks of one matrix. Warps take them in turn, in the plan's order, and wait only for earlier ones. So they look
/// ahead by themselves, nothing can deadlock, and the bits do not depend on the number of warps.
///
/// The matrix lies at the end of the plan's tiles, behind an identity. Its short column of tiles then comes first,
/// where it costs least, and no other tile has an edge. Tasks that lie wholly in this padding are passed over.
template <TileStore Store>
class TileGraph {
  using T = typename Store::Value;

 public:
  using Finished = SharedTile<T, !Store::reuses_room>;

  /// Of its signals.
  __host__ __device__ static constexpr unsigned bytes(int side) {
    return arch::Signal::bytes * round_up(side + TilePlan::tasks(side) * strips, 2);
  }

  /// For a matrix of order `n` > 0, with its `bytes` of shared memory at the address `signals`.
  __device__ __forceinline__ TileGraph(const TilePlan& plan, int n, Store store, unsigned signals)
      : plan_(plan), padding_(plan.side() * tile_order - n), store_(store), signals_(signals) {}

  __device__ __forceinline__ int side() const { return plan_.side(); }

  /// The rows, and the columns, that come before the matrix.
  __device__ __forceinline__ int padding() const { return padding_; }

  /// The first row, and column, of tiles that holds a part of the matrix.
  __device__ __forceinline__ int first_tile() const { return divided(padding_, tile_order).quotient; }

  /// The address of the shared memory that follows the signals.
  __device__ __forceinline__ unsigned end() const { return signals_ + bytes(side()); }

  __device__ __forceinline__ Finished tile_at(int row, int col) const {
    return store_.at(row, col, plan_[plan_.index(row, col)].slot);
  }

  /// The block runs the graph. For each of its tasks a warp calls `load(task, tile)` and `work(task, tile)`, and some
  /// time before them `announce(task, false)`. Before its last `work`, it calls `announce(first task, true)`. All
  /// threads call `begin()` while the first loads are on their way, and a barrier follows that. There is none at the
  /// end.
  template <Callable<TileTask, RegisterTile<T>&> Load, Callable<> Begin, Callable<TileTask, bool> Announce,
            Callable<TileTask, RegisterTile<T>&> Work>
  __device__ __forceinline__ void run(Load load, Begin begin, Announce announce, Work work) const {
    const int wanted = plan_.index(first_tile(), first_tile()) + warp_index();
    // A warp that has no task goes through the motions as far as the barrier.
    const int first = min(wanted, plan_.size() - 1);
    announce(plan_[first], false);
    expect_arrivals();  // before any load, for which each mbarrier would wait
#pragma unroll 1
    for (int own = first; own < plan_.size();) {
      const TileTask task = plan_[own];
      RegisterTile<T> tile;
      load(task, tile);
      if (own == first) {
        begin();
        __syncthreads();
        if (own != wanted) break;
      }
      own += warp_count();
      announce(plan_[own < plan_.size() ? own : first], own >= plan_.size());
      work(task, tile);
    }
  }

  /// Subtracts the share of the plan's stored columns. `blocks(row, col)` reads the factor from that element on.
  template <Callable<int, int> Blocks>
  __device__ __forceinline__ void subtract_stored(TileTask task, RegisterTile<T>& tile, Blocks blocks) const
    requires Store::evicts
  {
#pragma unroll 1
    for (int col = first_term(); col < min(int{task.col}, plan_.stored()) * tile_order; col += depth) {
      const auto terms = [&](int top) {
        return [=](int row, int step) { return blocks(top * tile_order + row, col + step * strip_width); };
      };
      row_released(divided(col, tile_order).quotient).await();
      tile.template subtract<strips_at_once<T>>(terms(task.row), terms(task.col), FactorOperands());
    }
  }

  /// The same for the other earlier columns of tiles, as they are finished.
  __device__ __forceinline__ void subtract_earlier(TileTask task, RegisterTile<T>& tile) const {
    if (task.row == task.col) {
      subtract_earlier<true>(task, tile);
    } else {
      subtract_earlier<false>(task, tile);
    }
  }

  /// Factors a diagonal tile, or solves any other against its column's, and leaves it in the store. Later tasks can use
  /// each strip as soon as it is there. The factor's diagonal is not: its pivots lie with the panel.
  __device__ __forceinline__ Finished finish(TileTask task, RegisterTile<T>& tile) const {
    const int own = plan_.index(task.row, task.col);
    const int diagonal = own - (task.row - task.col);
    Finished result = store_.at(task.row, task.col, task.slot);
    Finished top = store_.at(task.col, task.col, plan_[diagonal].slot);
    result.panel = result.panel.opaque();
    top.panel = top.panel.opaque();
    const auto write = [&](int col) { tile.write_first_strip(result.strip(col), result.first_row(col)); };
    if (Store::reuses_room && task.after >= first_tile()) row_released(task.after).await();

    int col = 0;
#pragma unroll 1
    for (; col + strip_width <= padding_ - task.col * tile_order; col += strip_width) {
      if (task.col * tile_order + col >= first_term()) write(col);
      tile.drop_strip();
    }
#pragma unroll 1
    for (; col < tile_order; col += strip_width) {
      write(col);
      __syncwarp();
      if (task.row == task.col) {
        factor_head<Subnormals::fail, RealScalar<T>>(top.panel, top.row + tile_order, top.col + col);
      } else {
        T x[strip_width];
        result.strip(col).read(lane_index(), 0, x);
        strip_finished(diagonal, col).await();
        substitute_forward(x, top.panel, top.col + col, CholeskyBlock());
        result.strip(col).write(lane_index(), 0, x);
      }
      strip_finished(own, col).arrive();
      move_on(
          tile, tile_order - col - strip_width, [&](int row, int /*step*/) { return result.block(row, col); },
          rows_of(top.strip(col).from_row(col + strip_width)), FactorOperands());
    }
    return result;
  }

  /// The warp is done with its finished tile, and with those that it has read.
  __device__ __forceinline__ void release(TileTask task) const {
    if constexpr (Store::reuses_room) {
      row_released(task.col).arrive();
      if (task.row != task.col) row_released(task.row).arrive();
    }
  }

  /// For each lane of a warp that has seen the last pivot: 0, or the 1-based index of the first that failed.
  __device__ __forceinline__ int status() const {
    const auto failed = [&](int k) {
      const auto [col, within] = divided(padding_ + k, tile_order);
      const Finished diagonal = store_.at(col, col, 0);
      return !(diagonal.panel.inverse_root(diagonal.col + within) > 0);
    };
    const int n = side() * tile_order - padding_;
    return __ballot_sync(all_lanes, failed(n - 1)) != 0 ? first_index_where(n, failed) : 0;
  }

 private:
  static constexpr int strips = tile_order / strip_width;
  static constexpr int depth = strips_at_once<T> * strip_width;

  /// The first column that a product takes.
  __device__ __forceinline__ int first_term() const { return padding_ & -depth; }

  __device__ __forceinline__ arch::Signal signal(int k) const {
    return arch::Signal(signals_ + k * arch::Signal::bytes);
  }

  /// It opens when the tasks of that row, and those of the column that reads them, have released their tiles.
  __device__ __forceinline__ arch::Signal row_released(int row) const { return signal(row); }

  __device__ __forceinline__ arch::Signal strip_finished(int task, unsigned col) const {
    return signal(side() + task * strips + static_cast<int>(col / strip_width));
  }

  __device__ __forceinline__ void expect_arrivals() const {
    // A warp would start its lanes' mbarriers one after another, so all warps take a share.
    const Team warps = block_warps();
    if (lane_index() != 0) return;
    if constexpr (Store::reuses_room) {
#pragma unroll 1
      for (int row = first_tile() + warps.rank; row < side(); row += warps.size)
        row_released(row).expect(side() - first_tile());
    }
#pragma unroll 1
    for (int task = warps.rank; task < plan_.size(); task += warps.size) {
#pragma unroll
      for (int col = 0; col < tile_order; col += strip_width) strip_finished(task, col).expect(1);
    }
  }

  template <bool OnDiagonal>
  __device__ __forceinline__ void subtract_earlier(TileTask task, RegisterTile<T>& tile) const {
    const int begin = Store::evicts ? max(first_term(), plan_.stored() * tile_order) : first_term();
    int within = begin % tile_order;
#pragma unroll 1
    for (int col = divided(begin, tile_order).quotient; col < task.col; ++col, within = 0) {
      const Finished left = tile_at(task.row, col);
      const Finished right = OnDiagonal ? left : tile_at(task.col, col);
#pragma unroll 1
      for (; within < tile_order; within += depth) {
        const auto terms = [&](const Finished& source) {
          return [&](int row, int step) { return source.strip(within + step * strip_width).from_row(row); };
        };
        strip_finished(plan_.index(task.row, col), within + depth - strip_width).await();
        if (!OnDiagonal) strip_finished(plan_.index(task.col, col), within + depth - strip_width).await();
        tile.template subtract<strips_at_once<T>, tile_order, OnDiagonal>(terms(left), terms(right), FactorOperands());
      }
    }
  }

  const TilePlan& plan_;
  int padding_;
  Store store_;
  unsigned signals_;
};

}  // namespace batchol::detail
