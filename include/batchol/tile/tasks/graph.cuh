// A factorization as a graph of tasks, one for each tile, which the warps of a block run with no barrier between them.
#pragma once

#include <cstddef>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/arch/signal.cuh>
#include <batchol/core/callable.hpp>
#include <batchol/tile/panel.cuh>
#include <batchol/tile/panel_factor.cuh>
#include <batchol/tile/panel_solve.cuh>
#include <batchol/tile/product.cuh>
#include <batchol/tile/tasks/plan.hpp>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// A tile in the registers of its warp, where it stays from its load until it is finished.
template <Scalar T>
using RegisterTile = Product<T, tile_order, tile_order>;

/// The tasks of one matrix. Warps take them in turn, in the plan's order, and wait only for earlier ones. So they look
/// ahead by themselves, nothing can deadlock, and the bits do not depend on the number of warps.
///
/// The matrix lies at the end of the plan's tiles, behind an identity. Its short column of tiles then comes first,
/// where it costs least, and no other tile has an edge. Tasks that lie wholly in this padding are passed over.
template <Scalar T, Border B>
class TileGraph {
 public:
  using Plan = TilePlan<B>;

  static constexpr std::size_t bytes(int side) {
    return std::size_t{slot_bytes} * Plan::slots(side) + std::size_t{column_bytes} * side +
           std::size_t{arch::Signal::bytes} * round_up(signals(side), 2);
  }

  /// For a matrix of order `n` > 0, in the `bytes` of shared memory at `memory`.
  __device__ __forceinline__ TileGraph(const Plan& plan, int n, void* memory)
      : plan_(plan),
        padding_(plan.side() * tile_order - n),
        slots_(arch::shared_address(memory)),
        columns_(slots_ + plan.slots() * slot_bytes),
        signals_(columns_ + plan.side() * column_bytes) {}

  __device__ __forceinline__ int side() const { return plan_.side(); }

  /// The rows, and the columns, that come before the matrix.
  __device__ __forceinline__ int padding() const { return padding_; }

  /// The first row, and column, of tiles that holds a part of the matrix.
  __device__ __forceinline__ int first_tile() const { return divided(padding_, tile_order).quotient; }

  /// The address of the shared memory that follows the graph's.
  __device__ __forceinline__ unsigned end() const {
    return signals_ + round_up(signals(side()), 2) * arch::Signal::bytes;
  }

  /// The block runs the graph. For each of its tasks a warp calls `load(task, tile)` and `work(task, tile)`, and some
  /// time before them `announce(task, false)`. Before its last `work`, it calls `announce(first task, true)`. All
  /// threads call `begin()` while the first loads are on their way, and a barrier follows that. There is none at the
  /// end.
  template <Callable<TileTask, RegisterTile<T>&> Load, Callable<> Begin, Callable<TileTask, bool> Announce,
            Callable<TileTask, RegisterTile<T>&> Work>
  __device__ __forceinline__ void run(Load load, Begin begin, Announce announce, Work work) const {
    const int wanted = live_from(plan_.index(first_tile(), first_tile()) + warp_index());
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
      own = live_from(own + warp_count());
      announce(plan_[own < plan_.size() ? own : first], own >= plan_.size());
      work(task, tile);
    }
  }

  /// Subtracts the share of the earlier columns of tiles, as they are finished.
  __device__ __forceinline__ void subtract_earlier(TileTask task, RegisterTile<T>& tile) const {
    if (task.row == task.col) {
      subtract_earlier<true>(task, tile);
    } else {
      subtract_earlier<false>(task, tile);
    }
  }

  /// Factors a diagonal tile, or solves any other against its column's, and leaves it in its slot. Later tasks can use
  /// each strip as soon as it is there. The factor's diagonal is not: its pivots lie with the panel.
  __device__ __forceinline__ Panel<T> finish(TileTask task, RegisterTile<T>& tile) const {
    const int own = plan_.index(task.row, task.col);
    const int diagonal = own - (task.row - task.col);
    const Panel<T> result = panel(task.slot, task.col).opaque();
    const Panel<T> top = panel(plan_[diagonal].slot, task.col).opaque();
    const auto write = [&](int col) { tile.write_to(result.strip(col), 0, [](int, int, T x) { return x; }); };
    if (task.after >= first_tile()) row_released(task.after).await();

    int col = 0;
#pragma unroll 1
    for (; col + strip_width <= padding_ - task.col * tile_order; col += strip_width) {
      write(col);  // a product takes two strips at a time
      tile.drop_strip();
    }
#pragma unroll 1
    for (; col < tile_order; col += strip_width) {
      write(col);
      __syncwarp();
      if (task.row == task.col) {
        factor_head<Subnormals::fail, RealScalar<T>>(top, tile_order, col);
      } else {
        T x[strip_width];
        result.strip(col).read(lane_index(), 0, x);
        strip_finished(diagonal, col).await();
        substitute_forward(x, top, col, CholeskyBlock());
        result.strip(col).write(lane_index(), 0, x);
      }
      strip_finished(own, col).arrive();
      move_on(tile, result.strip(col), top.strip(col).from_row(col + strip_width), tile_order - col - strip_width);
    }
    return result;
  }

  /// The warp is done with its finished tile, and with those that it has read.
  __device__ __forceinline__ void release(TileTask task) const {
    row_released(task.col).arrive();
    if (task.row != task.col && task.row < side()) row_released(task.row).arrive();
  }

  /// For each lane of a warp that has seen the last pivot: 0, or the 1-based index of the first that failed.
  __device__ __forceinline__ int status() const {
    const auto failed = [&](int k) {
      const auto [col, within] = divided(padding_ + k, tile_order);
      return !(panel(0, col).inverse_root(within) > 0);
    };
    const int n = side() * tile_order - padding_;
    return __ballot_sync(all_lanes, failed(n - 1)) != 0 ? first_index_where(n, failed) : 0;
  }

 private:
  static constexpr int strips = tile_order / strip_width;
  /// A spare row puts a tile's strips in different banks, unless one row spans them all. Only a factor that is stored
  /// is read across its strips.
  static constexpr int pitch = tile_order + (sizeof(T) < 16 && B == Border::none ? 1 : 0);
  static constexpr unsigned slot_bytes = Panel<T>::strip_bytes(pitch, tile_order);
  static constexpr unsigned column_bytes = Panel<T>::bytes(0, tile_order);

  __host__ __device__ static constexpr int signals(int side) { return side + Plan::factor_tasks(side) * strips; }

  __device__ __forceinline__ arch::Signal signal(int k) const {
    return arch::Signal(signals_ + k * arch::Signal::bytes);
  }

  /// It opens when the tasks of that row, and those of the column that reads them, have released their tiles.
  __device__ __forceinline__ arch::Signal row_released(int row) const { return signal(row); }

  __device__ __forceinline__ arch::Signal strip_finished(int task, unsigned col) const {
    return signal(side() + task * strips + static_cast<int>(col / strip_width));
  }

  __device__ __forceinline__ Panel<T> panel(int slot, int col) const {
    return Panel<T>::apart(Strip<T>(slots_ + slot * slot_bytes), pitch, columns_ + col * column_bytes);
  }

  /// The first of the tasks `own`, `own + warp_count()`, ... that is not in the border of the padding.
  __device__ __forceinline__ int live_from(int own) const {
    if constexpr (B == Border::identity) {
      const auto is_void = [&](unsigned place) { return place - side() < static_cast<unsigned>(first_tile()); };
      while (own < plan_.size() && (is_void(plan_[own].row) || is_void(plan_[own].col))) own += warp_count();
    }
    return own;
  }

  __device__ __forceinline__ void expect_arrivals() const {
    // A warp would start its lanes' mbarriers one after another, so all warps take a share.
    const Team warps = block_warps();
    if (lane_index() != 0) return;
#pragma unroll 1
    for (int row = first_tile() + warps.rank; row < side(); row += warps.size) {
      const int in_row = row - first_tile();
      const int in_column = side() - row + (B == Border::identity ? in_row + 1 : 0);
      row_released(row).expect(in_row + in_column);
    }
#pragma unroll 1
    for (int task = warps.rank; task < Plan::factor_tasks(side()); task += warps.size) {
#pragma unroll
      for (int col = 0; col < tile_order; col += strip_width) strip_finished(task, col).expect(1);
    }
  }

  /// Like terms that are subtracted one by one are all rounded the same way, so they go in sums of two strips. A
  /// complex product has as many terms in one.
  template <bool OnDiagonal>
  __device__ __forceinline__ void subtract_earlier(TileTask task, RegisterTile<T>& tile) const {
    constexpr int steps = RealScalar<T> ? 2 : 1;
    constexpr int depth = steps * strip_width;
    // A row of the identity starts in its own column.
    const int begin = max(padding_ & -depth, B == Border::identity ? (task.row - side()) * tile_order : 0);
    const int end = min(task.col, side());
    int within = begin % tile_order;
#pragma unroll 1
    for (int col = begin / tile_order; col < end; ++col, within = 0) {
      const int left = plan_.index(task.row, col);
      const int right = plan_.index(task.col, col);
      const Panel<T> a = panel(plan_[left].slot, col);
      const Panel<T> b = OnDiagonal ? a : panel(plan_[right].slot, col);
#pragma unroll 1
      for (; within < tile_order; within += depth) {
        strip_finished(left, within + depth - strip_width).await();
        if (!OnDiagonal) strip_finished(right, within + depth - strip_width).await();
        tile.template subtract<steps, tile_order, OnDiagonal>(rows_of(a.strip(within), pitch),
                                                              rows_of(b.strip(within), pitch), FactorOperands());
      }
    }
  }

  /// Drops a finished strip from the registers, and subtracts its share from the `width` columns that follow. The next
  /// strip is then the first, so the loop over strips need not be unrolled.
  template <int Width = tile_order - strip_width>
  __device__ __forceinline__ static void move_on(RegisterTile<T>& tile, Strip<T> finished, Strip<T> below_head,
                                                 int width) {
    if (width == Width) {
      tile.template drop_strip<Width>();
      tile.template subtract<1, Width>(rows_of(finished), rows_of(below_head), FactorOperands());
    } else if constexpr (Width > strip_width) {
      move_on<Width - strip_width>(tile, finished, below_head, width);
    }
  }

  const Plan& plan_;
  int padding_;
  unsigned slots_, columns_, signals_;
};

}  // namespace batchol::detail
