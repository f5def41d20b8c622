// least_squares in one kernel: the rows of X and Y stream past a Gram matrix that stays on chip.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/least_squares/spec.hpp>
#include <batchol/ops/potrf/cta.cuh>
#include <batchol/tile/block_copy.cuh>
#include <batchol/tile/gram.cuh>
#include <batchol/tile/vector_solve.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
__host__ __device__ GramShape<T> gram_shape(const LeastSquaresProblem<T>& problem) {
  return {static_cast<int>(problem.w.rows()), static_cast<int>(problem.w.cols())};
}

/// One stage is filled while the other is summed.
template <Scalar T>
__global__ void __launch_bounds__(cta_most_warps* warp_size, sizeof(T) == 4 ? 2 : 1)
    least_squares_cta(LeastSquaresProblem<T> problem) {
  constexpr int depth = GramShape<T>::depth;
  const GramShape<T> shape = gram_shape(problem);
  const Gram<T> gram(arch::dynamic_shared<T>(), shape);
  const auto m = static_cast<int>(problem.x.rows());
  const auto stage_of = [&](int first) { return gram.stage(first / depth % 2); };
  const Strided<const T> x = strided(problem.x[blockIdx.x]).transposed();
  const Strided<const T> y = strided(problem.y[blockIdx.x]).transposed();
  // The last warp has the fewest tiles to sum.
  const bool fetches_y = shape.cols > strip_width || warp_index() == warp_count() - 1;
  const Team y_team = shape.cols > strip_width ? block_threads() : Team{lane_index(), warp_size};
  const auto fetch = [&](int first) {
    const int rows = min(m - first, depth);
    // Only the last stage has too few rows.
#pragma unroll 1
    for (int k = rows; k < GramShape<T>::summed(rows); ++k) {
      for (int row = thread_index(); row < shape.height; row += thread_count()) stage_of(first)(row, k) = T(0);
    }
    fetch_blocks(x.from_col(first), shape.n, rows, stage_of(first), block_threads());
    if (fetches_y) fetch_blocks(y.from_col(first), shape.cols, rows, stage_of(first).from_row(shape.width), y_team);
    arch::commit_copies();
  };

  // The vectors are the rows themselves, so this is the conjugate of the Gram matrix.
  fetch(0);
  gram.clear();
#pragma unroll 1
  for (int first = 0; first == 0 || first < m; first += depth) {
    arch::wait_for_copies<0>();
    __syncthreads();
    if (first + depth < m) fetch(first + depth);
    gram.add(stage_of(first), min(m - first, depth));
  }
  __syncthreads();
  gram.factor(problem.ridge);
  report_pivots(gram.panel(), 0, shape.n, problem.info[blockIdx.x]);
  const Strided<T> w = strided(problem.w[blockIdx.x]);
  gram.solve([&](int row, int col, T element) { w(row, col) = element; });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<LeastSquares, Cta, T> : NoScratch {
  static Verdict can_run(const detail::LeastSquaresProblem<T>& problem, const Device& device) {
    if (problem.x.rows() > most) return Verdict::no("the most rows that it sums in one run are", most);
    const bool is_huge = problem.w.rows() > most || problem.w.cols() > most;
    return detail::fits_device<detail::least_squares_cta<T>>(device,
                                                             is_huge ? device.shared_bytes + 1 : shared_bytes(problem));
  }

  static void launch(const detail::LeastSquaresProblem<T>& problem, const Device& device,
                     std::span<std::byte> /*scratch*/) {
    const detail::GramShape<T> shape = detail::gram_shape(problem);
    const std::int64_t resident = std::min(detail::blocks_that_fit(shared_bytes(problem), device),
                                           detail::ceil_div(problem.count(), device.multiprocessors));
    const std::int64_t share = (sizeof(T) == 4 ? 2 : 1) * detail::cta_most_warps / resident;
    const auto warps = static_cast<int>(
        std::clamp<std::int64_t>(share, 1, std::min(shape.height / detail::strip_width, detail::cta_most_warps)));
    detail::launch_items<detail::least_squares_cta<T>>(
        label<LeastSquares, Cta>, problem,
        {.threads = warps * detail::warp_size, .shared_bytes = shared_bytes(problem)});
  }

 private:
  /// The error of a sum of like terms grows with their number.
  static constexpr std::int64_t most = 2048;

  static std::size_t shared_bytes(const detail::LeastSquaresProblem<T>& problem) {
    return detail::gram_shape(problem).bytes(2);
  }
};

}  // namespace batchol
