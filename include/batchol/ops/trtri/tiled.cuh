// Inverses of any order, in place: a block for each matrix, in slabs.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/tiled_choice.cuh>
#include <batchol/ops/trtri/inverse_slabs.cuh>
#include <batchol/ops/trtri/spec.hpp>
#include <batchol/runtime/launch_items.cuh>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <SlabShape Shape, Scalar T>
__global__ void __launch_bounds__(Shape::height, Shape::resident_blocks) invert_tiled(InverseProblem<T> problem) {
  const int n = problem.order(blockIdx.x);
  const Strided<T> matrix = problem.triangle(blockIdx.x);
  const int status = first_index_where(n, [&](int k) { return is_singular(matrix.diagonal(k)); });
  if (thread_index() == 0) problem.info[blockIdx.x] = n < 0 ? -1 : status;
  if (status != 0 || n <= 0) return;

  const Shape slab(arch::dynamic_shared<T>());
  const auto for_each_slab = [&](auto work) {
    for (int first = 0; first < n; first += Shape::height) {
      for (int col = first; col < n; col += Shape::width) {
        work(first, col);
        __syncthreads();  // The next slab reads what this one wrote, into the same shared memory.
      }
    }
  };
  const InverseSlabs<Shape, T> inverse(slab, matrix, n);
  TriangularBlock top({true}, matrix, n, /*rows=*/0);  // The diagonal alone says how small the inverse is.
  for_each_slab([&](int first, int col) { inverse.solve(first, col, top, NoWait(), [] {}); });
  if (problem.wanted == Inverse::of_triangle) return;
  const ProductSlabs<Shape, T> product(slab, strided(problem.l[blockIdx.x]), n,
                                       problem.wanted == Inverse::of_product_whole);
  for_each_slab([&](int first, int col) { product.multiply(first, col, [] {}); });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

/// Without tensor cores it multiplies with plain FMA, so that it is the last resort everywhere.
template <detail::InverseOperation Op, detail::TiledChoice Choice, Scalar T>
struct Kernel<Op, Choice, T> : NoScratch {
  static Verdict can_run(const InverseProblem<T>& /*problem*/, const Device& device) {
    return detail::fits_device<detail::invert_tiled<Slab, T>>(device, Slab::shared_bytes);
  }

  static void launch(const InverseProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    detail::launch_items<detail::invert_tiled<Slab, T>>(label<Op, Choice>, problem,
                                                        {.threads = Slab::height, .shared_bytes = Slab::shared_bytes});
  }

 private:
  using Slab = typename detail::SlabFor<Choice, T>::type;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
