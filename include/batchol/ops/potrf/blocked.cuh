// potrf for few large matrices, and the last resort: many blocks for each matrix, right-looking.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/dependent_launch.cuh>
#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/potrf/block_item.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/copy/other_triangle.cuh>
#include <batchol/tile/copy/tile_copy.cuh>
#include <batchol/tile/factor/factor_slab.cuh>
#include <batchol/tile/solve/slab.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// One launch's slabs, for each item: `down` of them in each of `across` block columns, from the one at `col` on.
struct BlockedStep {
  int begin;
  int col;
  int down;
  int across;
  /// The first launch of a step factors the diagonal slab at `col`; the second solves the slabs below it.
  bool solves;
};

/// Few matrices do not fill the GPU, so complex scalars may as well take all the registers that a thread can have.
template <Scalar T, int Warps, int Width>
inline constexpr int blocked_resident_blocks =
    RealScalar<T> ? Slab<T, Warps, Width>::resident_blocks : ceil_div(8, Warps);

/// Every slab takes the share of the columns from `step.begin` on. Those to the right of `step.col` do so beside the
/// diagonal slab's factorization, which is one block's chain of pivots and would leave the GPU idle.
template <Scalar T, int Warps, int Width>
__global__ void __launch_bounds__(Warps* warp_size, blocked_resident_blocks<T, Warps, Width>)
    potrf_blocked(PotrfPart<T> problem, BlockedStep step) {
  const unsigned item = blockIdx.x % static_cast<unsigned>(problem.count());  // all diagonal slabs start first
  const int index = static_cast<int>(blockIdx.x / static_cast<unsigned>(problem.count()));
  const int n = problem.order(item);
  const int col = step.col + index / step.down * Width;
  const int row = col + index % step.down * Slab<T, Warps, Width>::height;
  const bool idle = row >= n || step.solves != (col == step.col && row > col);
  const Matrix<T> matrix = problem.l[item];

  // No step writes what has been read so far. Idle blocks make room at once, but one must stay to keep steps in order.
  if (!idle || index == 0) {
    arch::await_previous_launch();
    arch::launch_dependents();
  }
  if (index == 0 && reported_as_empty(problem, item, n)) return;
  if (problem.zero_other && step.col == 0 && !step.solves) {
    const Team threads = {index * thread_count() + thread_index(), step.down * step.across * thread_count()};
    clear_above_diagonal<warp_size>(matrix, n, threads);
  }
  if (idle) return;

  // A slab that has taken the share of earlier columns is found in `l`.
  const bool in_l = problem.in_place || step.begin > 0;
  const TileCopy<T> l(matrix, n);
  const FactorSlab<Slab<T, Warps, Width>> slab(l, row, col, arch::dynamic_shared<T>());
  slab.load_updated(step.begin, step.col, in_l, [&] { return problem.a[arch::keep(item)]; });
  if (step.solves) {
    slab.invert_diagonal();
    slab.solve();
  } else if (col == step.col) {
    slab.factor(problem.info[item]);
  }
  slab.store();
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <int Warps, int Width, Scalar T>
struct Kernel<Potrf, Blocked<Warps, Width>, T> : NoScratch {
  static Verdict can_run(const detail::PotrfPart<T>& /*problem*/, const Device& device) {
    return detail::fits_device<detail::potrf_blocked<T, Warps, Width>>(device, Slab::shared_bytes);
  }

  static void launch(const detail::PotrfPart<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    const int n = static_cast<int>(problem.a.rows());
    // The columns beyond a group take its share at once: an element's error grows with the number of its updates.
    const int group = std::min(detail::longest_sum<Slab>(n), detail::round_up(detail::ceil_div(n, 16), Width));
    for (int col = 0; col < n; col += Width) {
      const bool starts_group = col % group == 0;
      const int begin = std::max(0, col - (starts_group ? group : Width));
      const int end = starts_group ? n : std::min(n, detail::round_up(col, group));
      const int down = detail::ceil_div(n - col, Slab::height);
      const int across = col == 0 ? 1 : detail::ceil_div(end - col, Width);
      launch_step(problem, {.begin = begin, .col = col, .down = down, .across = across, .solves = false});
      if (down > 1) launch_step(problem, {.begin = begin, .col = col, .down = down, .across = 1, .solves = true});
    }
  }

 private:
  using Slab = detail::Slab<T, Warps, Width>;

  static void launch_step(const detail::PotrfPart<T>& problem, const detail::BlockedStep& step) {
    detail::launch_items<detail::potrf_blocked<T, Warps, Width>>(
        label<Potrf, Blocked<Warps, Width>>, problem,
        {.threads = Slab::height,
         .shared_bytes = Slab::shared_bytes,
         .blocks_per_item = std::int64_t{step.down} * step.across,
         .start = step.col == 0 && !step.solves ? detail::Start::serial : detail::Start::programmatic},
        step);
  }
};

}  // namespace batchol
