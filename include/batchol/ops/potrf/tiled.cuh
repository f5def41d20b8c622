// potrf for any order: a block for each matrix, left-looking, in one launch.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/arch/mma.cuh>
#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/tiled_choice.cuh>
#include <batchol/ops/potrf/block_item.cuh>
#include <batchol/ops/potrf/in_slabs.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/copy/other_triangle.cuh>
#include <batchol/tile/solve/slab.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <SlabShape Shape, Scalar T>
__global__ void __launch_bounds__(Shape::height, Shape::resident_blocks)
    potrf_tiled([[maybe_unused]] PotrfPart<T> problem) {
  if constexpr (arch::has_tensor_cores || Shape::units == Units::fma) {
    const int n = begin_block_item(problem);
    if (n == 0) return;
    factor_in_slabs<Shape>(problem, blockIdx.x, n, problem.in_place, arch::dynamic_shared<T>());
    if (problem.zero_other) clear_above_diagonal<warp_size>(problem.l[blockIdx.x], n, block_threads());
  }
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <detail::TiledChoice Choice, Scalar T>
struct Kernel<Potrf, Choice, T> : NoScratch {
  static Verdict can_run(const detail::PotrfPart<T>& /*problem*/, const Device& device) {
    constexpr int least_arch = Slab::units == detail::Units::fma ? 0 : detail::arch::first_with_tensor_cores;
    return detail::fits_device<detail::potrf_tiled<Slab, T>>(device, Slab::shared_bytes, least_arch);
  }

  static void launch(const detail::PotrfPart<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    detail::launch_items<detail::potrf_tiled<Slab, T>>(label<Potrf, Choice>, problem,
                                                       {.threads = Slab::height, .shared_bytes = Slab::shared_bytes});
  }

 private:
  using Slab = typename detail::SlabFor<Choice, T>::type;
};

}  // namespace batchol
