// potrf on chip: a block holds a matrix's whole triangle in shared memory, read once and written once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/cta_launch.cuh>
#include <batchol/ops/potrf/block_item.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/tile/copy/other_triangle.cuh>
#include <batchol/tile/factor/chip_factor.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The block factors one of a problem's items.
template <Scalar T>
__device__ __forceinline__ void factor_on_chip(const PotrfPart<T>& problem, std::int64_t index,
                                               const typename PotrfPart<T>::Item& item) {
  factor_on_chip(item.a, item.l, item.n, problem.in_place, triangle_at(arch::dynamic_shared<T>(), item.n),
                 problem.info[index]);
  if (problem.zero_other) clear_above_diagonal<warp_size>(problem.l[index], item.n, block_threads());
}

template <Scalar T>
__global__ void __launch_bounds__(cta_resident_warps<T>* warp_size, 1) potrf_cta(PotrfPart<T> problem) {
  const auto item = problem.item(blockIdx.x);
  if (!reported_as_empty(problem, blockIdx.x, item.n)) factor_on_chip(problem, blockIdx.x, item);
}

template <Scalar T>
ItemGrid cta_grid(const PotrfPart<T>& problem, const Device& device) {
  return cta_grid<T>(problem.l.rows(), triangle_bytes<T>(problem.l.rows()), problem.count(), device);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Potrf, Cta, T> : NoScratch {
  static Verdict can_run(const detail::PotrfPart<T>& problem, const Device& device) {
    return detail::fits_device<detail::potrf_cta<T>>(device, detail::triangle_bytes<T>(problem.l.rows()));
  }

  static void launch(const detail::PotrfPart<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    detail::launch_items<detail::potrf_cta<T>>(label<Potrf, Cta>, problem, detail::cta_grid(problem, device));
  }
};

}  // namespace batchol
