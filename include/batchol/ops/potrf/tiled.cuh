// potrf on the tensor cores, for any order: a block for each matrix, left-looking, in one launch.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/arch/mma.cuh>
#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/potrf/block_item.cuh>
#include <batchol/ops/potrf/factor_slab.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/other_triangle.cuh>
#include <batchol/tile/slab.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T, int Warps, int Width>
__global__ void __launch_bounds__(Warps* warp_size, Slab<T, Warps, Width>::resident_blocks)
    potrf_tiled([[maybe_unused]] PotrfPart<T> problem) {
  if constexpr (arch::has_tensor_cores) {
    const int n = begin_block_item(problem);
    if (n == 0) return;
    factor_in_slabs<Warps, Width>(problem, blockIdx.x, n, problem.in_place, arch::dynamic_shared<T>());
    if (problem.zero_other) clear_above_diagonal<warp_size>(problem.l[blockIdx.x], n, block_threads());
  }
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <int Warps, int Width, Scalar T>
struct Kernel<Potrf, Tiled<Warps, Width>, T> : NoScratch {
  static Verdict can_run(const detail::PotrfPart<T>& /*problem*/, const Device& device) {
    return detail::fits_device<detail::potrf_tiled<T, Warps, Width>>(device, Slab::shared_bytes,
                                                                     detail::arch::first_with_tensor_cores);
  }

  static void launch(const detail::PotrfPart<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    detail::launch_items<detail::potrf_tiled<T, Warps, Width>>(
        label<Potrf, Tiled<Warps, Width>>, problem, {.threads = Slab::height, .shared_bytes = Slab::shared_bytes});
  }

 private:
  using Slab = detail::Slab<T, Warps, Width>;
};

}  // namespace batchol
