// Solves with few right-hand sides: they stay in shared memory, and the factor streams past them once for each pass.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/trsm/spec.hpp>
#include <batchol/ops/trsm/sweep_rows.cuh>
#include <batchol/runtime/launch_items.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Right-looking. Warps take turns at owning 32 rows, so the bits do not depend on their number.
template <Scalar T, int Columns>
__global__ void __launch_bounds__(sweep_most_warps* warp_size, 1) solve_sweep(SolveProblem<T> problem) {
  const auto chunks = static_cast<unsigned>(ceil_div(problem.b.cols(), Columns));
  const unsigned item = blockIdx.x / chunks;
  const std::int64_t first_col = std::int64_t{blockIdx.x % chunks} * Columns;
  const int n = problem.order(item);
  if (n == 0) return;

  const Team warps = block_warps();
  T* const ring = arch::dynamic_shared<T>() + warps.rank * TileStream<T>::elements;
  auto* const rows =
      reinterpret_cast<SweepRows<T, Columns>*>(arch::dynamic_shared<T>() + warps.size * TileStream<T>::elements);

  for_each_pass(problem, item, n, [&](const Pass<T>& pass) {
    const SweepCopy<T, Columns> b(pass, first_col, problem.b.cols());
    TileStream<T> tiles(pass.l, n, warps, ring);
    for (int row = thread_index(); row < n; row += thread_count()) b.load(row, rows[row / warp_size]);
    for (int col = 0; col < n; col += warp_size) {
      if (tiles.is_at(col, col)) {
        sweep_solve(tiles.front(), min(warp_size, n - col), rows[col / warp_size]);
        tiles.pop();
      }
      __syncthreads();
      for (; tiles.is_in_column(col); tiles.pop()) {
        sweep_update(tiles.front(), rows[col / warp_size], rows[tiles.row() / warp_size]);
      }
    }
    for (int row = thread_index(); row < n; row += thread_count()) b.store(row, rows[row / warp_size]);
    __syncthreads();  // The next pass reads what this one wrote.
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <detail::SolveOperation Op, int Warps, int Columns, Scalar T>
  requires(Warps >= 1 && Warps <= detail::sweep_most_warps && Columns >= 1)
struct Kernel<Op, Sweep<Warps, Columns>, T> : NoScratch {
  static Verdict can_run(const SolveProblem<T>& problem, const Device& device) {
    constexpr std::int64_t most = std::int64_t{std::numeric_limits<int>::max()} * Columns;
    if (problem.b.cols() > most) return Verdict::no("its most right-hand sides are", most);
    return detail::fits_device<detail::solve_sweep<T, Columns>>(device, grid(problem).shared_bytes);
  }

  static void launch(const SolveProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    detail::launch_items<detail::solve_sweep<T, Columns>>(label<Op, Sweep<Warps, Columns>>, problem, grid(problem));
  }

 private:
  static detail::ItemGrid grid(const SolveProblem<T>& problem) {
    const std::int64_t tiles = detail::ceil_div(problem.l.rows(), detail::warp_size);
    const auto warps = static_cast<int>(std::min<std::int64_t>(Warps, tiles));
    return {.threads = warps * detail::warp_size,
            .shared_bytes =
                sizeof(T) * warps * detail::TileStream<T>::elements + sizeof(detail::SweepRows<T, Columns>) * tiles,
            .blocks_per_item = detail::ceil_div(problem.b.cols(), Columns)};
  }
};

}  // namespace batchol
