// potrf on the matrix units, for any order: a block for each matrix, left-looking, in one launch.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/arch/mma.cuh>
#include <batchol/arch/shared_memory.cuh>
#include <batchol/device/slab.cuh>
#include <batchol/device/tile_copy.cuh>
#include <batchol/ops/potrf/launch_items.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/select/fits.cuh>

namespace batchol {
namespace detail::inline BATCHOL_DETAIL_BUILD {

template <Scalar T, int Warps, int Width>
__global__ void __launch_bounds__(Warps* warp_size, Slab<T, Warps, Width>::resident_blocks)
    potrf_tiled([[maybe_unused]] Batch<T> a, [[maybe_unused]] int* info) {
  if constexpr (arch::has_matrix_units) {
    const int n = static_cast<int>(a.rows());
    const TileCopy<T> matrix(a[blockIdx.x], n);
    for (int col = 0; col < n; col += Width) {
      for (int row = col; row < n; row += Slab<T, Warps, Width>::height) {
        const Slab<T, Warps, Width> slab(matrix, row, col, arch::dynamic_shared<T>());
        slab.load_updated(0, col);
        if (row == col) {
          slab.factor(info[blockIdx.x]);
        } else {
          slab.solve();
        }
        slab.store();
        __syncthreads();  // The next slab reads what this one wrote, into the same shared memory.
      }
    }
  }
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

template <int Warps, int Width, Scalar T>
struct Kernel<Potrf, Tiled<Warps, Width>, T> : NoScratch {
  static Verdict can_run(const PotrfProblem<T>& /*problem*/, const Device& device) {
    return detail::fits_device<detail::potrf_tiled<T, Warps, Width>>(device, Slab::shared_bytes,
                                                                     detail::arch::first_with_matrix_units);
  }

  static void launch(const PotrfProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    detail::launch_items<detail::potrf_tiled<T, Warps, Width>>(
        label<Potrf, Tiled<Warps, Width>>, problem, {.threads = Slab::height, .shared_bytes = Slab::shared_bytes});
  }

 private:
  using Slab = detail::Slab<T, Warps, Width>;
};

}  // namespace batchol
