// Solves with many right-hand sides and few large factors: a task for each slab, in one launch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/task_launch.cuh>
#include <batchol/ops/trsm/solve_slabs.cuh>
#include <batchol/ops/trsm/spec.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Sets an item's first flag if TF32 numbers cannot hold its operands; see `SolveOperands`. No task sees enough of them
/// to tell. A warp looks through each right-hand side, and the warps share the diagonal.
template <Scalar T>
__global__ void mark_extreme_items(SolveProblem<T> problem, TaskGraph graph) {
  const std::int64_t cols = problem.b.cols();
  for_each_in_grid(problem.count() * cols * warp_size, [&](std::int64_t thread) {
    const std::int64_t item = thread / warp_size / cols;
    const std::int64_t col = thread / warp_size % cols;
    const int n = problem.order(item);
    const Strided<const T> l = problem.triangle(item);
    const Matrix<T> b = problem.b[item];
    bool extreme = false;
    for (std::int64_t k = col * warp_size + lane_index(); k < n; k += cols * warp_size) {
      extreme |= is_extreme_diagonal(l.diagonal(k));
    }
    // As a rule, the first entries show that the vector is not near underflow.
    bool nonzero = false;
    bool ordinary = false;
    for (int first = 0; first < n && !ordinary; first += 8 * warp_size) {
      float largest = 0;
#pragma unroll
      for (int k = first + lane_index(); k < first + 8 * warp_size; k += warp_size) {
        if (k < n) largest = fmax(largest, largest_part(b(k, col)));
      }
      nonzero |= largest > 0;
      ordinary = __ballot_sync(all_lanes, largest > 0 && !SolveOperands::is_near_underflow(largest)) != 0;
    }
    if (extreme || (nonzero && !ordinary)) graph.flags[item * graph.flags_per_item] = 1;
  });
}

/// After that flag an item has one for each warp's right-hand sides, which counts their finished slabs over all passes.
template <SlabShape Shape, Scalar T>
__global__ void __launch_bounds__(Shape::height, Shape::resident_blocks)
    solve_dataflow(SolveProblem<T> problem, TaskGraph graph) {
  const Shape slab(arch::dynamic_shared<T>());
  const auto [item, task] = graph.draw(arch::dynamic_shared<T>());
  const auto chunks = static_cast<int>(ceil_div(problem.b.cols(), Shape::height));
  const int most_steps = ceil_div(static_cast<int>(problem.l.rows()), Shape::width);
  const int pass_index = task / chunks / most_steps;
  const int step = task / chunks % most_steps;
  const int n = problem.order(item);
  if (step * Shape::width >= n) return;

  const RhsGroup<Shape> own(slab, task % chunks, problem.b.cols());
  const int flag = own.rhs > 0 ? 1 + static_cast<int>(own.first / warp_size) : -1;
  const int before = pass_index * ceil_div(n, Shape::width);
  Progress progress = graph.progress(item);
  progress.await(flag, before);

  const Pass<T> pass = pass_of(problem, item, n, pass_index);
  const SolveSlabs<Shape, T> solver(slab, pass, n, own);
  TriangularBlock top(solver.conjugation(pass), graph.flags[item * graph.flags_per_item] != 0);
  solver.solve(step * Shape::width, top, [&](int unknown) {
    return min(progress.await(flag, before + unknown / Shape::width + 1) - before, step) * Shape::width;
  });
  if (own.rhs > 0) progress.publish(flag, before + step + 1);
}

template <SlabShape Shape, Scalar T>
struct SolveTasks {
  static constexpr auto kernel = solve_dataflow<Shape, T>;

  static TaskShape shape(const SolveProblem<T>& problem) {
    const std::int64_t steps = pass_count(problem) * ceil_div(problem.l.rows(), Shape::width);
    return {steps * ceil_div(problem.b.cols(), Shape::height), 1 + ceil_div(problem.b.cols(), warp_size), Shape::height,
            Shape::shared_bytes};
  }

  static void launch(Label name, const LaunchConfig& config, const SolveProblem<T>& problem, TaskGraph graph) {
    if constexpr (sizeof(Real<T>) == sizeof(float)) {
      const std::int64_t threads = problem.count() * problem.b.cols() * warp_size;
      batchol::launch<mark_extreme_items<T>>(name, grid_for(threads, problem.stream), problem, graph);
    }
    batchol::launch<kernel>(name, config, problem, graph);
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::SolveOperation Op, int Warps, int Width, Scalar T>
struct Kernel<Op, Dataflow<Warps, Width>, T>
    : detail::TaskKernel<Op, Dataflow<Warps, Width>, T, detail::SolveTasks<detail::Slab<T, Warps, Width>, T>> {};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
