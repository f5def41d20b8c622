// least_squares in one kernel: the rows of X and Y stream past a Gram matrix that stays on chip.
//
// The columns of Y lie under those of X, so factoring the panel also solves forwards.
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

/// The panel has the `width` columns of X, padded, and its `height` rows go on with those of Y. Behind it lie two
/// stages, each of `depth` rows of both.
template <Scalar T>
struct GramShape {
  static constexpr int depth = sizeof(T) == 4 ? 32 : 16;

  __host__ __device__ explicit GramShape(const LeastSquaresProblem<T>& problem)
      : width(static_cast<int>(round_up(problem.w.rows(), strip_width))),
        height(width + static_cast<int>(round_up(problem.w.cols(), strip_width))) {}

  [[nodiscard]] __host__ __device__ std::size_t panel_bytes() const { return Panel<T, true>::bytes(height + 1, width); }
  [[nodiscard]] __host__ __device__ std::size_t stage_bytes() const { return Panel<T>::strip_bytes(height + 1, depth); }
  [[nodiscard]] __host__ __device__ std::size_t bytes() const { return panel_bytes() + 2 * stage_bytes(); }

  int width, height;
};

template <Scalar T>
__global__ void __launch_bounds__(cta_most_warps* warp_size, sizeof(T) == 4 ? 2 : 1)
    least_squares_cta(LeastSquaresProblem<T> problem) {
  const GramShape<T> shape(problem);
  constexpr int depth = GramShape<T>::depth;
  const auto m = static_cast<int>(problem.x.rows());
  const auto n = static_cast<int>(problem.w.rows());
  const auto cols = static_cast<int>(problem.w.cols());
  T* const shared = arch::dynamic_shared<T>();
  T* const stages = shared + static_cast<unsigned>(shape.panel_bytes() / sizeof(T));
  const auto stage_elements = static_cast<int>(shape.stage_bytes() / sizeof(T));
  const Panel<T, true> gram(shared, shape.height + 1, shape.width);
  const auto stage_of = [&](int first) {
    return Panel<T>(stages + first / depth % 2 * stage_elements, shape.height + 1, depth);
  };
  const auto fetch = [&](int first) {
    const int rows = min(m - first, depth);
    // Only the last stage has too few rows. The padding's sums are dropped, so it may hold anything.
    for (int e = thread_index(); rows < depth && e < (round_up(max(rows, 1), strip_width) - rows) * shape.height;
         e += thread_count()) {
      stage_of(first)(e % shape.height, rows + e / shape.height) = T(0);
    }
    fetch_blocks(strided(problem.x[blockIdx.x]).transposed().from_col(first), n, rows, stage_of(first),
                 block_threads());
    fetch_blocks(strided(problem.y[blockIdx.x]).transposed().from_col(first), cols, rows,
                 stage_of(first).from_row(shape.width), block_threads());
    arch::commit_copies();
  };

  // The vectors are the rows themselves, so this is the conjugate of the Gram matrix.
  fetch(0);
#pragma unroll 1
  for (int first = 0; first == 0 || first < m; first += depth) {
    arch::wait_for_copies<0>();
    __syncthreads();
    if (first + depth < m) fetch(first + depth);
    add_outer_products(gram, shape.height, shape.width, stage_of(first),
                       round_up(max(min(m - first, depth), 1), strip_width), first == 0);
  }
  __syncthreads();
  pad_triangle(gram, n, block_threads());
  for (int k = thread_index(); k < n; k += thread_count()) gram(k, k) = real_part(gram(k, k)) + problem.ridge;
  for (int e = thread_index(); e < (shape.width - n) * cols; e += thread_count())
    gram(shape.width + e % cols, n + e / cols) = T(0);
  __syncthreads();

  factor_strips(gram, shape.height, shape.width, NoTraffic{});
  report_pivots(gram, 0, n, problem.info[blockIdx.x]);
  const CholeskyBlock top;
  const Strided<T> w = strided(problem.w[blockIdx.x]);
  for (auto col = static_cast<int>((warp_index() + blockIdx.x) % warp_count()); col < cols; col += warp_count()) {
    const VectorSolve<T, warp_size, CholeskyBlock, true> vector(gram, top, gram, shape.width + col, n, n);
    vector.backward();
    vector.for_each([&](int k, T element) { w(k, col) = element; });
  }
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<LeastSquares, Cta, T> : NoScratch {
  static Verdict can_run(const detail::LeastSquaresProblem<T>& problem, const Device& device) {
    if (problem.x.rows() > most) return Verdict::no("the most rows that it sums in one run are", most);
    const bool is_huge = problem.w.rows() > most || problem.w.cols() > most;
    return detail::fits_device<detail::least_squares_cta<T>>(
        device, is_huge ? device.shared_bytes + 1 : detail::GramShape<T>(problem).bytes());
  }

  static void launch(const detail::LeastSquaresProblem<T>& problem, const Device& device,
                     std::span<std::byte> /*scratch*/) {
    const detail::GramShape<T> shape(problem);
    const std::int64_t resident = std::min(detail::blocks_that_fit(shape.bytes(), device),
                                           detail::ceil_div(problem.count(), device.multiprocessors));
    const std::int64_t share = (sizeof(T) == 4 ? 2 : 1) * detail::cta_most_warps / resident;
    const auto warps = static_cast<int>(
        std::clamp<std::int64_t>(share, 1, std::min(shape.height / detail::strip_width, detail::cta_most_warps)));
    detail::launch_items<detail::least_squares_cta<T>>(
        label<LeastSquares, Cta>, problem, {.threads = warps * detail::warp_size, .shared_bytes = shape.bytes()});
  }

 private:
  /// The error of a sum of like terms grows with their number.
  static constexpr std::int64_t most = 2048;
};

}  // namespace batchol
