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
  const int n = problem.l.order(blockIdx.x);
  const Matrix<T> l = problem.l[blockIdx.x];
  unsigned& first_singular = *arch::dynamic_shared<unsigned>();
  if (thread_index() == 0) first_singular = ~0U;
  __syncthreads();
  for (int k = thread_index(); k < n; k += diagonal_threads) {
    if (is_singular(l(k, k))) atomicMin(&first_singular, static_cast<unsigned>(k));
    if constexpr (sizeof(Real<T>) == sizeof(float)) {
      if (SolveOperands::is_extreme_diagonal(largest_part(l(k, k)))) graph.flags[blockIdx.x * graph.flags_per_item] = 1;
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
        n(problem.info[item] == 0 ? problem.l.order(item) : 0),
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
  InverseSlabs<Shape, T>(slab, strided(problem.l[task.item]), task.n)
      .solve(
          task.first, task.col, top, [&](int k) { task.progress.await(row < k + Shape::width ? flag : -1, k + 1); },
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

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::InverseOperation Op, int Warps, int Width, Scalar T>
struct Kernel<Op, Dataflow<Warps, Width>, T> {
  using Problem = InverseProblem<T>;

  static Verdict can_run(const Problem& problem, const Device& device) {
    return shape(problem).template fits<detail::invert_dataflow<Slab, T>>(device);
  }

  static std::size_t scratch_bytes(const Problem& problem, const Device& /*device*/) {
    return shape(problem).scratch_bytes(problem.count());
  }

  static void launch(const Problem& problem, const Device& /*device*/, std::span<std::byte> scratch) {
    shape(problem).for_each_launch(
        problem, scratch, [](const Problem& part, const LaunchConfig& config, detail::TaskGraph graph) {
          constexpr Label name = label<Op, Dataflow<Warps, Width>>;
          batchol::launch<detail::check_diagonals<T>>(
              name, {part.count(), detail::diagonal_threads, sizeof(unsigned), part.stream}, part, graph);
          batchol::launch<detail::invert_dataflow<Slab, T>>(name, config, part, graph, bands(part));
          if (part.wanted == Inverse::of_triangle) return;
          ++graph.counter;
          batchol::launch<detail::multiply_dataflow<Slab, T>>(name, config, part, graph, bands(part));
        });
  }

 private:
  using Slab = detail::Slab<T, Warps, Width>;

  static int bands(const Problem& problem) {
    return static_cast<int>(detail::ceil_div(problem.l.rows(), Slab::height));
  }

  static detail::TaskShape shape(const Problem& problem) {
    return {detail::count_slab_tasks(problem.l.rows(), Width, [](std::int64_t col) { return col / Slab::height + 1; }),
            1 + (2 + Warps) * bands(problem), Slab::height, Slab::shared_bytes};
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
