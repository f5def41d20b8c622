// least_squares on chip: the rows of X and Y stream past a Gram matrix. A second kernel fits the items for which that
// is not accurate enough again, by QR.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/least_squares/gram_check.cuh>
#include <batchol/ops/least_squares/spec.hpp>
#include <batchol/ops/least_squares/warp_qr.cuh>
#include <batchol/ops/potrf/cta.cuh>
#include <batchol/tile/copy/block_copy.cuh>
#include <batchol/tile/factor/gram.cuh>
#include <batchol/tile/solve/vector_solve.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
__host__ __device__ GramShape<T> gram_shape(const LeastSquaresProblem<T>& problem) {
  return {static_cast<int>(problem.w.rows()), static_cast<int>(problem.w.cols()), gram_probes};
}

/// Solves the factored normal equations into `w`, and leaves a 1 in `info` if a solution fails its check.
template <int Lanes, Scalar T>
__device__ __forceinline__ void solve_and_check(const Gram<T>& gram, Strided<T> w, int& info) {
  gram.template solve<Lanes>([&](int col, const auto& solution) {
    GramCheck<T> check(col - gram.shape().cols);
    solution.for_each([&](int row, T element) {
      check.add(row, element, real_part(gram.spare(row)));
      if (col < gram.shape().cols) w(row, col) = element;
    });
    if (!check.template passes<Lanes>(gram.shape().n) && col < gram.shape().sides) info = 1;
  });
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
  const auto fetch = [&](int first) {
    // Complex products leave no registers for what follows from these, and a spilled one would come back from L2.
    const unsigned item = ComplexScalar<T> ? arch::keep(blockIdx.x) : blockIdx.x;
    const Team block = {ComplexScalar<T> ? arch::keep(thread_index()) : thread_index(), thread_count()};
    const Strided<const T> x = strided(problem.x[item]).transposed();
    const Strided<const T> y = strided(problem.y[item]).transposed();
    const int rows = min(m - first, depth);
    // Only the last stage has too few rows.
#pragma unroll 1
    for (int k = rows; k < GramShape<T>::summed(rows); ++k) {
      for (int row = thread_index(); row < shape.stage_height; row += thread_count()) stage_of(first)(row, k) = T(0);
    }
    fetch_blocks(x.from_col(first), shape.n, rows, stage_of(first), block);
    // The last warp has the fewest tiles to sum.
    const Team y_team = shape.cols > strip_width ? block : Team{block.rank + warp_size - block.size, warp_size};
    if (y_team.rank >= 0)
      fetch_blocks(y.from_col(first), shape.cols, rows, stage_of(first).from_row(shape.width), y_team);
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
  if (thread_index() == 0) problem.info[blockIdx.x] = 0;
  gram.factor(static_cast<Real<T>>(problem.ridge), [&](int k, Real<T> diagonal) {
    const Real<T> length = GramCheck<T>::length(diagonal);
    gram.spare(k) = length;
#pragma unroll
    for (int probe = 0; probe < gram_probes; ++probe)
      gram.side(shape.cols + probe, k) = length * probe_element<Real<T>>(probe, k);
  });
  // Every lane solves each diagonal block, so short vectors had better share a warp.
  const Strided<T> w = strided(problem.w[blockIdx.x]);
  if (shape.n <= 2 * warp_size) return solve_and_check<strip_width>(gram, w, problem.info[blockIdx.x]);
  solve_and_check<warp_size>(gram, w, problem.info[blockIdx.x]);
}

/// A warp looks through a `run` of at most 32 items, and fits those whose `info` is not 0.
template <Scalar T>
__global__ void __launch_bounds__(warp_size) refit_on_chip(LeastSquaresProblem<T> problem, int run) {
  const std::int64_t first = std::int64_t{blockIdx.x} * run;
  const std::int64_t seen = first + lane_index();
  const bool is_left = lane_index() < run && seen < problem.count() && problem.info[seen] != 0;
#pragma unroll 1
  for (unsigned left = __ballot_sync(all_lanes, is_left); left != 0; left &= left - 1) {
    const WarpQr<T> qr(problem, first + __ffs(static_cast<int>(left)) - 1, arch::dynamic_shared<T>());
    qr.factor(0, problem.x.rows());
    qr.finish();
  }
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
        std::clamp<std::int64_t>(share, 1, std::min(shape.stage_height / detail::strip_width, detail::cta_most_warps)));
    detail::launch_items<detail::least_squares_cta<T>>(
        label<LeastSquares, Cta>, problem,
        {.threads = warps * detail::warp_size, .shared_bytes = shared_bytes(problem)});
    refit(problem, device);
  }

 private:
  /// The error of a sum of like terms grows with their number.
  static constexpr std::int64_t most = 2048;

  static std::size_t shared_bytes(const detail::LeastSquaresProblem<T>& problem) {
    return std::max(detail::gram_shape(problem).bytes(2), detail::WarpQr<T>::bytes(problem));
  }

  /// As a rule there is nothing to refit, so runs are as long as leaves a few waves of blocks.
  static void refit(const detail::LeastSquaresProblem<T>& problem, const Device& device) {
    constexpr std::int64_t waves = 4;
    constexpr std::int64_t most_resident = 16;
    const std::size_t bytes = detail::WarpQr<T>::bytes(problem);
    const std::int64_t wave = std::min(detail::blocks_that_fit(bytes, device), most_resident) * device.multiprocessors;
    const auto run = static_cast<int>(std::clamp<std::int64_t>(problem.count() / (waves * wave), 1, detail::warp_size));
    detail::launch_items<detail::refit_on_chip<T>>(
        label<LeastSquares, Cta>, problem,
        {.threads = detail::warp_size, .shared_bytes = bytes, .items_per_block = run}, run);
  }
};

}  // namespace batchol
