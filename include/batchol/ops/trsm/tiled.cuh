// Solves with many right-hand sides, for any order: a block takes some of them through the whole factor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/tiled_choice.cuh>
#include <batchol/ops/trsm/solve_slabs.cuh>
#include <batchol/ops/trsm/spec.hpp>
#include <batchol/runtime/launch_items.cuh>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <SlabShape Shape, Scalar T>
__global__ void __launch_bounds__(Shape::height, Shape::resident_blocks) solve_tiled(SolveProblem<T> problem) {
  const Shape slab(arch::dynamic_shared<T>());
  const auto slabs = static_cast<unsigned>(ceil_div(problem.b.cols(), slab.height));
  const unsigned item = blockIdx.x / slabs;
  const RhsGroup<Shape> own(slab, blockIdx.x % slabs, problem.b.cols());
  const int n = problem.order(item);
  if (n == 0) return;

  for_each_pass(problem, item, n, [&](const Pass<T>& pass) {
    const SolveSlabs<Shape, T> solver(slab, pass, n, own);
    TriangularBlock top(solver.conjugation(pass), pass.l, n, own.rhs);
    for (int col = 0; col < n; col += Shape::width) {
      solver.solve(col, top);
      __syncthreads();  // The next slab reads what this one wrote, into the same shared memory.
    }
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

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

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
