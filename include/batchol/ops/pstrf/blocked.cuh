// pstrf for any order: a block for each matrix takes a panel's pivots, and then many blocks update the rest.
//
// Between launches `rank` is the item's order, for as long as it has not stopped.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/pstrf/steps.cuh>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/factor/factor_slab.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T, int Threads>
__global__ void __launch_bounds__(Threads) pstrf_panel(PivotedProblem<T> problem, ColumnRange columns) {
  const int n = problem.a.order(blockIdx.x);
  if (columns.begin > 0 && problem.rank[blockIdx.x] <= columns.begin) return;
  int* const pivots = problem.pivots_of(blockIdx.x);
  for (int k = thread_index(); columns.begin == 0 && k < n; k += Threads) pivots[k] = k;
  const int rank = take_pivots<Threads>(problem, strided(problem.a[blockIdx.x]), n, columns, pivots);
  if (thread_index() == 0) problem.rank[blockIdx.x] = rank;
}

/// The slabs to the right of `columns`, `down` in each of `across` block columns, take the share of those.
template <SlabShape Shape, Scalar T>
__global__ void __launch_bounds__(Shape::height, Shape::resident_blocks)
    pstrf_update(PivotedProblem<T> problem, ColumnRange columns, unsigned down, unsigned across) {
  const unsigned item = blockIdx.x / (down * across);
  const auto [right, below] = divided(blockIdx.x % (down * across), down);
  const int col = columns.end + right * Shape::width;
  const int row = col + below * Shape::height;
  const int n = problem.a.order(item);
  if (row >= n || problem.rank[item] < n) return;
  const TileCopy<T> l(problem.a[item], n);
  const FactorSlab<Shape> slab(l, row, col, arch::dynamic_shared<T>());
  slab.load_updated(columns.begin, columns.end, /*in_place=*/true, [&] { return problem.a[item]; });
  slab.store();
}

/// A warp clears each line of memory, as far as it lies in the columns from the rank on.
template <Scalar T>
__global__ void clear_beyond_rank(PivotedProblem<T> problem) {
  for_each_in_grid(problem.count() * problem.a.rows() * warp_size, [&](std::int64_t thread) {
    const std::int64_t item = thread / warp_size / problem.a.rows();
    const auto line = static_cast<int>(thread / warp_size % problem.a.rows());
    const int n = problem.a.order(item);
    const int rank = problem.rank[item];
    if (rank < 0 || line < rank || line >= n) return;
    const Strided<T> a = strided(problem.a[item]);
    for (int along = (a.down ? line : rank) + lane_index(); along < (a.down ? n : line + 1); along += warp_size)
      a.as_lines()(along, line) = T(0);
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <int Warps, int Width, Scalar T>
struct Kernel<Pstrf, Blocked<Warps, Width>, T> : NoScratch {
  static Verdict can_run(const detail::PivotedProblem<T>& /*problem*/, const Device& device) {
    return detail::fits_device<detail::pstrf_update<Slab, T>>(device, Slab::shared_bytes);
  }

  static void launch(const detail::PivotedProblem<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    constexpr Label name = label<Pstrf, Blocked<Warps, Width>>;
    const auto n = static_cast<int>(problem.a.rows());
    for (int col = 0; col < n; col += Width) {
      const detail::ColumnRange columns = {col, problem.panel_end(col, Width, n)};
      // A thread's rows wait for memory one after another.
      if (n > threads && problem.count() <= device.multiprocessors) {
        detail::launch_items<detail::pstrf_panel<T, 2 * threads>>(name, problem, {.threads = 2 * threads}, columns);
      } else {
        detail::launch_items<detail::pstrf_panel<T, threads>>(name, problem, {.threads = threads}, columns);
      }
      if (columns.end == n) break;
      const unsigned down = detail::ceil_div(n - columns.end, Slab::height);
      const unsigned across = detail::ceil_div(n - columns.end, Width);
      detail::launch_items<detail::pstrf_update<Slab, T>>(
          name, problem,
          {.threads = Slab::height, .shared_bytes = Slab::shared_bytes, .blocks_per_item = std::int64_t{down} * across},
          columns, down, across);
    }
    batchol::launch<detail::clear_beyond_rank<T>>(
        name, detail::grid_for(problem.count() * n * detail::warp_size, problem.stream), problem);
  }

 private:
  static constexpr int threads = 512;

  using Slab = detail::Slab<T, Warps, Width>;
};

}  // namespace batchol
