// Inverses of few large matrices, in place: a task for each slab, in one launch for W and one for W^H W.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/task_launch.cuh>
#include <batchol/ops/trtri/inverse_slabs.cuh>
#include <batchol/ops/trtri/spec.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int diagonal_threads = 1024;

/// A block sets an item's `info`, before any task overwrites its diagonal. It also sets the item's first flag if TF32
/// numbers cannot hold its operands; see `SolveOperands`.
template <Scalar T>
__global__ void __launch_bounds__(diagonal_threads) check_diagonals(InverseProblem<T> problem, TaskGraph graph) {
  const int n = problem.order(blockIdx.x);
  const Strided<T> l = problem.triangle(blockIdx.x);
  unsigned& first_singular = *arch::dynamic_shared<unsigned>();
  if (thread_index() == 0) first_singular = ~0U;
  __syncthreads();
  for (int k = thread_index(); k < n; k += diagonal_threads) {
    if (is_singular(l.diagonal(k))) atomicMin(&first_singular, static_cast<unsigned>(k));
    if constexpr (sizeof(Real<T>) == sizeof(float)) {
      if (is_extreme_diagonal(l.diagonal(k))) graph.flags[blockIdx.x * graph.flags_per_item] = 1;
    }
  }
  __syncthreads();
  if (thread_index() == 0) problem.info[blockIdx.x] = n < 0 ? -1 : static_cast<int>(first_singular + 1);
}

/// One slab of an upper triangle. A slab overwrites what those above it read, so an item has a flag for each band of
/// rows, which counts the columns that the band's slabs are done reading.
template <SlabShape Shape>
struct InverseTask {
  /// `flags` is the first band's.
  template <Scalar T>
  __device__ __forceinline__ InverseTask(const InverseProblem<T>& problem, const TaskGraph& graph, int flags)
      : InverseTask(problem, graph, graph.draw(arch::dynamic_shared<T>()), flags) {}

  __device__ __forceinline__ bool is_idle() const { return col >= n; }

  /// The block says that it is done reading, and waits for those before it in its band, and for the slabs above it
  /// up to column `last`.
  __device__ __forceinline__ void await_readers(int last) const {
    const int own = band_flags + first / Shape::height;
    if (warp_index() == 0) {
      if (col > first) progress.await_all(own, own + 1, col);
      progress.publish(own, col + Shape::width);
    }
    progress.await_all(band_flags, own, last + 1);
    progress.await_all(own, own + 1, col + 1);
  }

  int item, n, first, col, band_flags;
  Progress progress;

 private:
  template <Scalar T>
  __device__ __forceinline__ InverseTask(const InverseProblem<T>& problem, const TaskGraph& graph,
                                         TaskGraph::Ticket ticket, int flags)
      : item(ticket.item),
        n(problem.info[item] == 0 ? problem.order(item) : 0),
        band_flags(flags),
        progress(graph.progress(item)) {
    const SlabTask task(ticket.task, Shape::width, [](int column) { return column / Shape::height + 1; });
    first = task.slab * Shape::height;
    col = task.col;
  }
};

/// An item's flags: the one of `check_diagonals`; the bands' of each launch; and one for each 32 rows, which counts
/// their finished columns.
template <SlabShape Shape, Scalar T>
__global__ void __launch_bounds__(Shape::height, Shape::resident_blocks)
    invert_dataflow(InverseProblem<T> problem, TaskGraph graph, int bands) {
  InverseTask<Shape> task(problem, graph, 1);
  if (task.is_idle()) return;
  const Shape slab(arch::dynamic_shared<T>());
  const int row = task.first + slab.own_row();
  const int flag = 1 + 2 * bands + row / warp_size;
  TriangularBlock top({true}, graph.flags[task.item * graph.flags_per_item] != 0);
  InverseSlabs<Shape, T>(slab, problem.triangle(task.item), task.n)
      .solve(
          task.first, task.col, top,
          [&](int k) { return row < k + Shape::width ? task.progress.await(flag, k + 1) : k + Shape::width; },
          [&] { task.await_readers(task.col); });
  if (row < min(task.col + Shape::width, task.n)) task.progress.publish(flag, task.col + Shape::width);
}

template <SlabShape Shape, Scalar T>
__global__ void __launch_bounds__(Shape::height, Shape::resident_blocks)
    multiply_dataflow(InverseProblem<T> problem, TaskGraph graph, int bands) {
  const InverseTask<Shape> task(problem, graph, 1 + bands);
  if (task.is_idle()) return;
  const Shape slab(arch::dynamic_shared<T>());
  // Its rows are also read by the slabs above it whose columns they are.
  ProductSlabs<Shape, T>(slab, strided(problem.l[task.item]), task.n, problem.wanted == Inverse::of_product_whole)
      .multiply(task.first, task.col,
                [&] { task.await_readers(min(task.col, task.first + Shape::height - Shape::width)); });
}

template <SlabShape Shape, Scalar T>
struct InverseTasks {
  static constexpr auto kernel = invert_dataflow<Shape, T>;

  static TaskShape shape(const InverseProblem<T>& problem) {
    const std::int64_t n = problem.l.rows();
    return {count_slab_tasks(n, Shape::width, [](std::int64_t col) { return col / Shape::height + 1; }),
            1 + (2 + Shape::height / warp_size) * ceil_div(n, Shape::height), Shape::height, Shape::shared_bytes};
  }

  static void launch(Label name, const LaunchConfig& config, const InverseProblem<T>& problem, TaskGraph graph) {
    const auto bands = static_cast<int>(ceil_div(problem.l.rows(), Shape::height));
    batchol::launch<check_diagonals<T>>(name, {problem.count(), diagonal_threads, sizeof(unsigned), problem.stream},
                                        problem, graph);
    batchol::launch<kernel>(name, config, problem, graph, bands);
    if (problem.wanted == Inverse::of_triangle) return;
    ++graph.counter;
    batchol::launch<multiply_dataflow<Shape, T>>(name, config, problem, graph, bands);
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::InverseOperation Op, int Warps, int Width, Scalar T>
struct Kernel<Op, Dataflow<Warps, Width>, T>
    : detail::TaskKernel<Op, Dataflow<Warps, Width>, T, detail::InverseTasks<detail::Slab<T, Warps, Width>, T>> {};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
