// potrf for few large matrices: a task for each slab, left-looking, in one launch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/task_launch.cuh>
#include <batchol/ops/potrf/block_item.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/tile/copy/other_triangle.cuh>
#include <batchol/tile/factor/factor_slab.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// An item has a flag for each 32 rows, which counts their finished columns.
template <SlabShape Shape, Scalar T>
__global__ void __launch_bounds__(Shape::height, Shape::resident_blocks)
    potrf_dataflow(PotrfPart<T> problem, TaskGraph graph) {
  T* const shared = arch::dynamic_shared<T>();
  const TaskGraph::Ticket ticket = graph.draw(shared);
  const int item = ticket.item;
  const int n = problem.order(item);
  if (ticket.task == 0 ? reported_as_empty(problem, item, n) : n <= 0) return;
  const SlabTask task(ticket.task, Shape::width,
                      [&](int col) { return ceil_div(static_cast<int>(problem.l.rows()) - col, Shape::height); });
  const int col = task.col;
  const int row = col + task.slab * Shape::height;
  if (row >= n) return;
  if (problem.zero_other && col == 0) {
    clear_above_diagonal<warp_size>(problem.l[item], n, {row + thread_index(), round_up(n, Shape::height)});
  }

  const TileCopy<T> l(problem.l[item], n);
  const FactorSlab<Shape> slab(l, row, col, shared);
  // The first lanes watch the rows of the diagonal block, and the others the warp's own.
  const int watched = lane_index() < Shape::width / warp_size ? col + lane_index() * warp_size : slab.own_row();
  Progress progress = graph.progress(item);
  const auto await = [&](int finished) { return progress.await(watched < n ? watched / warp_size : -1, finished + 1); };
#pragma unroll 1
  for (int begin = 0;; begin += longest_sum<Shape>(n)) {
    slab.load_updated(
        begin, min(begin + longest_sum<Shape>(n), col), problem.in_place || begin > 0,
        [&] { return problem.a[arch::keep(item)]; }, await);
    if (begin + longest_sum<Shape>(n) >= col) break;
    slab.store();
    __syncthreads();
  }

  if (row == col) {
    slab.factor(problem.info[item]);
    __syncthreads();  // The next diagonal slab reads `info`, and may have waited for any one of these warps.
  } else {
    progress.await_all(col / warp_size, (col + Shape::width) / warp_size, col + 1);
    slab.load_top();
    slab.invert_diagonal();
    slab.solve();
  }
  slab.store();
  if (slab.has_rows()) progress.publish(slab.own_row() / warp_size, col + Shape::width);
}

template <SlabShape Shape, Scalar T>
struct PotrfTasks {
  static constexpr auto kernel = potrf_dataflow<Shape, T>;

  static TaskShape shape(const PotrfPart<T>& problem) {
    const std::int64_t n = problem.l.rows();
    return {count_slab_tasks(n, Shape::width, [n](std::int64_t col) { return ceil_div(n - col, Shape::height); }),
            ceil_div(n, warp_size), Shape::height, Shape::shared_bytes};
  }

  static void launch(Label name, const LaunchConfig& config, const PotrfPart<T>& problem, TaskGraph graph) {
    batchol::launch<kernel>(name, config, problem, graph);
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <int Warps, int Width, Scalar T>
struct Kernel<Potrf, Dataflow<Warps, Width>, T>
    : detail::TaskKernel<Potrf, Dataflow<Warps, Width>, T, detail::PotrfTasks<detail::Slab<T, Warps, Width>, T>> {};

}  // namespace batchol
