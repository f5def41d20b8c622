// Solves with many right-hand sides, while the triangle fits on chip: each warp takes its own through both passes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/tile_launch.cuh>
#include <batchol/ops/trsm/spec.hpp>
#include <batchol/tile/copy/block_copy.cuh>
#include <batchol/tile/solve/tile_solve.cuh>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// An item takes `chunks` blocks, each with `cols` right-hand sides as the rows of a panel.
template <Scalar T>
__global__ void __launch_bounds__(tile_warps<T, solved_rows<T>>* warp_size, 1)
    solve_cta(SolveProblem<T> problem, unsigned chunks, int cols) {
  const unsigned item = blockIdx.x / chunks;
  const int n = problem.order(item);
  if (n == 0) return;
  const int size = round_up(n, strip_width);
  T* const shared = arch::dynamic_shared<T>();
  const Panel<T, true> l = triangle_at(shared, n);
  const Panel<T> all(after_bytes(shared, triangle_bytes<T>(n)), cols + 1, size);

  const int top_row = warp_index() * solved_rows<T>;
  const std::int64_t first = std::int64_t{blockIdx.x - item * chunks} * cols + top_row;
  const std::int64_t left = problem.b.cols() - first;
  const int most = min(cols - top_row, solved_rows<T>);
  const WholeRows<T> x = {all.from_row(top_row), left < most ? static_cast<int>(left) : most};
  const Strided<T> b = strided(problem.b[item]).from_col(first).transposed();
  const Team lanes = {lane_index(), warp_size};

  fetch_blocks(problem.triangle(item), n, n, l, block_threads());
  arch::commit_copies();
  if (x.count > 0) fetch_blocks(b, x.count, n, x.panel, lanes);
  arch::commit_copies();
  pad_triangle(l, n, block_threads());
  for (int col = n; col < size && lane_index() < x.count; ++col) x.panel(lane_index(), col) = T(0);
  arch::wait_for_copies<1>();
  __syncthreads();
  const bool extreme = !problem.unit_diagonal && has_extreme_diagonal(l, n);
  __syncthreads();
  for (int k = thread_index(); k < size; k += thread_count()) TriangularBlock::invert(l, k, problem.unit_diagonal);
  await_block_copies();
  if (x.count <= 0) return;

  // Rows solve X L^H = C, whose transpose has conj(L).
  const TriangularBlock top({!problem.conjugate}, extreme, x.count);
  if (problem.forward) solve_in_tiles<Direction::forward, solved_rows<T>, tile_order>(l, size, top, x);
  if (problem.backward) solve_in_tiles<Direction::backward, solved_rows<T>, tile_order>(l, size, top, x);
  store_blocks(b, x.count, n, x.panel, lanes);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::SolveOperation Op, Scalar T>
struct Kernel<Op, Cta, T> : NoScratch {
  static Verdict can_run(const SolveProblem<T>& problem, const Device& device) {
    constexpr std::int64_t most = std::numeric_limits<int>::max();
    if (problem.b.cols() > most) return Verdict::no("the most right-hand sides that it takes are", most);
    return detail::fits_device<detail::solve_cta<T>>(device, bytes(problem, rows));
  }

  static void launch(const SolveProblem<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    const std::int64_t groups = detail::ceil_div(problem.b.cols(), rows);
    const std::int64_t chunks = detail::ceil_div(groups, most_groups(problem, groups, device));
    const auto cols = static_cast<int>(
        std::min(detail::ceil_div(groups, chunks) * rows, detail::round_up(problem.b.cols(), detail::strip_width)));
    // Where few blocks are resident, more warps help to copy the triangle.
    const std::size_t shared_bytes = bytes(problem, cols);
    const std::int64_t resident = detail::blocks_at_once(shared_bytes, problem.count() * chunks, device);
    const std::int64_t helpers =
        std::min(most_warps / resident, detail::ceil_div(problem.l.rows(), detail::tile_height));
    const auto warps = static_cast<int>(std::max<std::int64_t>(detail::ceil_div(cols, rows), helpers));
    detail::launch_items<detail::solve_cta<T>>(
        label<Op, Cta>, problem,
        {.threads = warps * detail::warp_size, .shared_bytes = shared_bytes, .blocks_per_item = chunks},
        static_cast<unsigned>(chunks), cols);
  }

 private:
  static constexpr int rows = detail::solved_rows<T>;
  static constexpr int most_warps = detail::tile_warps<T, rows>;

  static std::size_t bytes(const SolveProblem<T>& problem, std::int64_t cols) {
    // No GPU has the shared memory for this order, and the sizes of larger ones could overflow.
    const std::int64_t n = std::min<std::int64_t>(problem.l.rows(), 4096);
    return detail::triangle_bytes<T>(n) +
           detail::Panel<T>::strip_bytes(cols + 1, detail::round_up(n, detail::strip_width));
  }

  /// The warps of a block that keep the most of them at work on a multiprocessor. Among equals the largest block reads
  /// the triangle least often; but a call that cannot fill the GPU is spread over it.
  static std::int64_t most_groups(const SolveProblem<T>& problem, std::int64_t groups, const Device& device) {
    std::int64_t best = 1;
    std::int64_t most_at_work = 0;
    const std::int64_t spread = detail::ceil_div(problem.count() * groups, device.multiprocessors);
    for (auto warps = std::min<std::int64_t>({groups, spread, most_warps}); warps > 0; --warps) {
      const std::int64_t blocks =
          std::min(detail::blocks_that_fit(bytes(problem, warps * rows), device), most_warps / warps);
      const std::int64_t at_work = std::min(blocks * groups / detail::ceil_div(groups, warps), spread);
      if (at_work <= most_at_work) continue;
      best = warps;
      most_at_work = at_work;
    }
    return best;
  }
};

}  // namespace BATCHOL_DETAIL_BUILD

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
