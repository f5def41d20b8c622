// least_squares on chip, by the normal equations. A second kernel fits the items for which those are not accurate
// enough again, by QR.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/least_squares/gram_sum.cuh>
#include <batchol/ops/least_squares/qr_on_chip.cuh>
#include <batchol/ops/least_squares/spec.hpp>
#include <batchol/tile/solve/vector_solve.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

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

template <Scalar T>
__global__ void __launch_bounds__(cta_most_warps* warp_size, resident_gram_blocks<T>)
    least_squares_cta(LeastSquaresProblem<T> problem) {
  const GramShape<T> shape = gram_shape(problem);
  const Gram<T> gram(arch::dynamic_shared<T>(), shape);
  sum_rows(gram, problem, blockIdx.x, 0, static_cast<int>(problem.x.rows()));
  if (thread_index() == 0) problem.info[blockIdx.x] = 0;
  gram.factor(static_cast<Real<T>>(problem.ridge_of(blockIdx.x)), [&](int k, Real<T> diagonal) {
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

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<LeastSquares, Cta, T> : NoScratch {
  static Verdict can_run(const detail::LeastSquaresProblem<T>& problem, const Device& device) {
    if (problem.x.rows() > most) return Verdict::no("the most rows that it sums in one run are", most);
    return detail::fits_device<detail::least_squares_cta<T>>(device, shared_bytes(problem));
  }

  static void launch(const detail::LeastSquaresProblem<T>& problem, const Device& device,
                     std::span<std::byte> /*scratch*/) {
    const std::size_t bytes = shared_bytes(problem);
    const int threads = detail::gram_threads(detail::gram_shape(problem), bytes, problem.count(), device);
    detail::launch_items<detail::least_squares_cta<T>>(label<LeastSquares, Cta>, problem,
                                                       {.threads = threads, .shared_bytes = bytes});
    detail::refit_on_chip(label<LeastSquares, Cta>, problem, device);
  }

 private:
  /// The error of a sum of like terms grows with their number.
  static constexpr std::int64_t most = 2048;

  static std::size_t shared_bytes(const detail::LeastSquaresProblem<T>& problem) {
    return std::max(detail::gram_shape(problem).bytes(2), detail::WarpQr<T>::bytes(problem));
  }
};

}  // namespace batchol
