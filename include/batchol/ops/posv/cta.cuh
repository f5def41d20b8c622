// posv in one kernel: potrf's `Cta`, whose warps go on to substitute, each for one right-hand side after another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/common/cta_launch.cuh>
#include <batchol/ops/posv/fused.hpp>
#include <batchol/ops/posv/warp_columns.cuh>
#include <batchol/tile/factor/chip_factor.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
__global__ void __launch_bounds__(cta_resident_warps<T>* warp_size, 1) posv_cta(FusedProblem<T> problem, int solvers) {
  const auto [a, rhs, n] = problem.item(blockIdx.x);
  if (n <= 0) {
    if (thread_index() == 0) problem.info[blockIdx.x] = n;
    return;
  }
  T* const shared = arch::dynamic_shared<T>();
  const Panel<T, true> triangle = triangle_at(shared, n);
  const WarpColumns<T> columns(problem, rhs, n, 0, after_bytes(shared, triangle_bytes<T>(n)), solvers);

  columns.fetch();
  factor_on_chip<T>(a, a, n, /*in_place=*/true, triangle, problem.info[blockIdx.x]);
  __syncthreads();  // Nothing reads past the last row any more.
  pad_triangle(triangle, n, block_threads());
  if (n + thread_index() < round_up(n, strip_width)) triangle.inverse_root(n + thread_index()) = 1;
  columns.solve(triangle);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Posv, Cta, T> : NoScratch {
  static Verdict can_run(const PosvProblem<T>& problem, const Device& device) {
    if (const Verdict verdict = detail::FusedProblem<T>::accepts(problem); !verdict) return verdict;
    return detail::fits_device<detail::posv_cta<T>>(
        device, detail::triangle_bytes<T>(problem.factor.l.rows()) + Columns::bytes(problem, 1));
  }

  static void launch(const PosvProblem<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    const std::int64_t n = problem.factor.l.rows();
    const auto grid = [&](int solvers) {
      return detail::cta_grid<T>(n, detail::triangle_bytes<T>(n) + Columns::bytes(problem, solvers),
                                 problem.factor.count(), device);
    };
    const int solvers = Columns::solvers(problem, grid(0), device);
    detail::launch_items<detail::posv_cta<T>>(label<Posv, Cta>, detail::FusedProblem(problem), grid(solvers), solvers);
  }

 private:
  using Columns = detail::WarpColumns<T>;
};

}  // namespace batchol
