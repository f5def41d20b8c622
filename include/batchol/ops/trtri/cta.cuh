// Inverses on chip: a block holds the whole triangle in shared memory, read once and written once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/trtri/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/block_copy.cuh>
#include <batchol/tile/triangle_inverse.cuh>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int inverse_most_warps = 12;

template <Scalar T>
__global__ void __launch_bounds__(inverse_most_warps* warp_size, sizeof(T) == 4 ? 2 : 1)
    invert_cta(InverseProblem<T> problem) {
  const int n = problem.order(blockIdx.x);
  if (n <= 0) {
    if (thread_index() == 0) problem.info[blockIdx.x] = n;
    return;
  }
  const Strided<T> matrix = problem.triangle(blockIdx.x);
  const TriangleInverse<T> inverse(arch::dynamic_shared<T>(), n);
  fetch_blocks(matrix, n, n, inverse.l(), block_threads());
  arch::commit_copies();
  inverse.pad();
  arch::wait_for_copies<0>();
  __syncthreads();

  const auto diagonal = [&](int k) { return matrix.unit ? T(1) : inverse.l()(k, k); };
  const int status = first_index_where(n, [&](int k) { return is_singular(diagonal(k)); });
  if (thread_index() == 0) problem.info[blockIdx.x] = status;
  if (status != 0) return;
  const bool extreme = sizeof(Real<T>) == sizeof(float) && has_extreme_diagonal(n, diagonal);
  __syncthreads();

  inverse.invert(matrix.unit, extreme);
  if (problem.wanted == Inverse::of_triangle) return store_blocks(matrix, n, n, inverse.w(), block_threads());
  const Strided<T> target = {arch::in_global(matrix.data), matrix.row_stride, matrix.col_stride, matrix.down};
  inverse.multiply([&](unsigned row, unsigned col, T element) {
    target(row, col) = element;
    if (problem.wanted == Inverse::of_product_whole && row > col) target(col, row) = conjugate(element);
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::InverseOperation Op, Scalar T>
struct Kernel<Op, Cta, T> : NoScratch {
  static Verdict can_run(const InverseProblem<T>& problem, const Device& device) {
    return detail::fits_device<detail::invert_cta<T>>(device, detail::TriangleInverse<T>::bytes(problem.l.rows()));
  }

  /// A warp for each 32 rows. Where few blocks are resident, more help to copy.
  static void launch(const InverseProblem<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    const std::size_t bytes = detail::TriangleInverse<T>::bytes(problem.l.rows());
    const std::int64_t resident =
        std::min(detail::blocks_that_fit(bytes, device), detail::ceil_div(problem.count(), device.multiprocessors));
    const std::int64_t tiles = detail::ceil_div(problem.l.rows(), detail::warp_size);
    const std::int64_t share = (sizeof(T) == 4 ? 2 : 1) * detail::inverse_most_warps / resident;
    const std::int64_t warps =
        std::min<std::int64_t>(std::clamp(share, (tiles + 1) / 2, 2 * tiles), detail::inverse_most_warps);
    detail::launch_items<detail::invert_cta<T>>(
        label<Op, Cta>, problem, {.threads = static_cast<int>(warps) * detail::warp_size, .shared_bytes = bytes});
  }
};

}  // namespace BATCHOL_DETAIL_BUILD

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
