// Solves with few right-hand sides and few large factors: a task for each band of rows, in one launch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/task_launch.cuh>
#include <batchol/ops/trsm/spec.hpp>
#include <batchol/ops/trsm/sweep_rows.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A single right-hand side waits for little else than tiles, so a band's worth is fetched ahead.
template <Scalar T, int Columns>
using WavefrontStream = TileStream<T, Columns == 1 && sizeof(T) <= 8 ? 4 : 2>;

/// A warp has 32 equations. It takes the unknowns of earlier bands from memory, as they appear, and those of its own
/// band from shared memory. An item has a flag for each chunk of right-hand sides, which counts its finished bands over
/// all passes.
template <Scalar T, int Warps, int Columns>
__global__ void __launch_bounds__(Warps* warp_size) solve_wavefront(SolveProblem<T> problem, TaskGraph graph) {
  constexpr int height = Warps * warp_size;
  using Rows = SweepRows<T, Columns>;
  T* const shared = arch::dynamic_shared<T>();
  const auto [item, task] = graph.draw(shared);
  const auto chunks = static_cast<int>(ceil_div(problem.b.cols(), Columns));
  const int most_bands = ceil_div(static_cast<int>(problem.l.rows()), height);
  const int chunk = task % chunks;
  const int pass_index = task / chunks / most_bands;
  const int top = task / chunks % most_bands * height;
  const int n = problem.order(item);
  if (top >= n) return;

  const Pass<T> pass = pass_of(problem, item, n, pass_index);
  const SweepCopy<T, Columns> b(pass, std::int64_t{chunk} * Columns, problem.b.cols());
  const int warp = warp_index();
  const int row = top + thread_index();
  WavefrontStream<T, Columns> tiles(pass.l, n, {top / warp_size + warp, ceil_div(n, warp_size)},
                                    shared + warp * WavefrontStream<T, Columns>::elements);
  // The band's own rows, and two earlier bands' in turn.
  Rows* const own = reinterpret_cast<Rows*>(shared + Warps * WavefrontStream<T, Columns>::elements);
  const int before = pass_index * ceil_div(n, height);
  Progress progress = graph.progress(item);
  progress.await(chunk, before);
  if (row < n) b.load(row, own[warp]);

  for (int band = 0; band * height < top; ++band) {
    Rows* const known = own + (1 + band % 2) * Warps;
    progress.await(chunk, before + band + 1);
    b.load(band * height + thread_index(), known[warp]);
    __syncthreads();
    for (int k = 0; k < Warps && tiles.is_in_column(band * height + k * warp_size); ++k, tiles.pop()) {
      sweep_update(tiles.front(), known[k], own[warp]);
    }
  }
  for (int col = top; col < min(top + height, n); col += warp_size) {
    if (tiles.is_at(col, col)) {
      sweep_solve(tiles.front(), min(warp_size, n - col), own[warp]);
      if (row < n) b.store(row, own[warp]);
      tiles.pop();
    }
    __syncthreads();
    if (tiles.is_in_column(col)) {
      sweep_update(tiles.front(), own[(col - top) / warp_size], own[warp]);
      tiles.pop();
    }
  }
  if (warp == 0) progress.publish(chunk, before + top / height + 1);
}

template <Scalar T, int Warps, int Columns>
struct WavefrontTasks {
  static constexpr auto kernel = solve_wavefront<T, Warps, Columns>;

  static TaskShape shape(const SolveProblem<T>& problem) {
    constexpr int height = Warps * warp_size;
    const std::int64_t chunks = ceil_div(problem.b.cols(), Columns);
    return {pass_count(problem) * ceil_div(problem.l.rows(), height) * chunks, chunks, height,
            Warps * (sizeof(T) * WavefrontStream<T, Columns>::elements + 3 * sizeof(SweepRows<T, Columns>))};
  }

  static void launch(Label name, const LaunchConfig& config, const SolveProblem<T>& problem, TaskGraph graph) {
    batchol::launch<kernel>(name, config, problem, graph);
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <detail::SolveOperation Op, int Warps, int Columns, Scalar T>
  requires(Warps >= 1 && Warps <= detail::sweep_most_warps && Columns >= 1)
struct Kernel<Op, Wavefront<Warps, Columns>, T>
    : detail::TaskKernel<Op, Wavefront<Warps, Columns>, T, detail::WavefrontTasks<T, Warps, Columns>> {};

}  // namespace batchol
