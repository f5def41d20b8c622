// Solves with many right-hand sides, for any order: they are the rows of a slab, as if they lay under the factor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/tiled_choice.cuh>
#include <batchol/ops/trsm/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/panel_solve.cuh>
#include <batchol/tile/slab.cuh>
#include <batchol/tile/tile_copy.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <SlabShape Shape, Scalar T>
__global__ void __launch_bounds__(Shape::height, Shape::resident_blocks) solve_tiled(SolveProblem<T> problem) {
  const Shape slab(arch::dynamic_shared<T>());
  const auto slabs = static_cast<unsigned>(ceil_div(problem.b.cols(), slab.height));
  const unsigned item = blockIdx.x / slabs;
  const std::int64_t first = std::int64_t{blockIdx.x % slabs} * slab.height + slab.own_row();
  const int rhs = first + warp_size <= problem.b.cols() ? warp_size : static_cast<int>(problem.b.cols() - first);
  const int n = problem.order(item);
  if (n == 0) return;

  for_each_pass(problem, item, n, [&](const Pass<T>& pass) {
    const TileCopy<const T> l(pass.l, n, n);
    const TileCopy<T, Part::whole> x(pass.b.from_col(first).transposed(), rhs, n);
    // A slab solves X L^H = C, whose transpose has conj(L).
    TriangularBlock top({!pass.maybe_conj.conjugates}, pass.l, n, rhs);

    for (int col = 0; col < n; col += Shape::width) {
      const auto fetch = [&](int position, int slot) {
        if (position >= n) return;
        if (rhs > 0) x.template fetch<warp_size>(0, position, slab.own_strip(slot));
        slab.fetch_top(l, col, position, slot);
      };
      const auto sum = slab.multiply(col, rhs > 0 ? col : 0, fetch, top);
      if (col > 0 && rhs > 0) slab.subtract(sum);
      slab.solve(rhs > 0, n - col, top);
      if (rhs > 0) slab.store(x, 0, col, n - col);
      __syncthreads();  // The next slab reads what this one wrote, into the same shared memory.
    }
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

/// Without tensor cores it multiplies with plain FMA, so that it is the last resort everywhere.
template <detail::SolveOperation Op, detail::TiledChoice Choice, Scalar T>
struct Kernel<Op, Choice, T> : NoScratch {
  static Verdict can_run(const SolveProblem<T>& /*problem*/, const Device& device) {
    return detail::fits_device<detail::solve_tiled<Slab, T>>(device, Slab::shared_bytes);
  }

  static void launch(const SolveProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    detail::launch_items<detail::solve_tiled<Slab, T>>(
        label<Op, Choice>, problem,
        {.threads = Slab::height,
         .shared_bytes = Slab::shared_bytes,
         .blocks_per_item = detail::ceil_div(problem.b.cols(), Slab::height)});
  }

 private:
  using Slab = typename detail::SlabFor<Choice, T>::type;
};

}  // namespace batchol
