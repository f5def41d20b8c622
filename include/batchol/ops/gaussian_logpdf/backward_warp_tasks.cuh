// A density's gradients in one kernel: poinv's tasks, with the points solved between the factor and its inverse.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/gaussian_logpdf/block_factor.cuh>
#include <batchol/tile/solve/triangle_inverse.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The block writes the gradient of a factor `l` of order `n`. A thread takes an element in each of eight lines.
template <Scalar T>
__device__ __forceinline__ void store_factor_gradient(const GradientTerms<T>& terms, Strided<const T> l, int n,
                                                      Strided<T> gradient) {
#pragma unroll 1
  for (int index = thread_index(); index < n * ceil_div(n, strip_width); index += thread_count()) {
    const Division place = divided(index, n);
    T held[strip_width];
    const auto for_each = [&](auto visit) {
#pragma unroll
      for (int e = 0; e < strip_width; ++e) {
        const int line = place.quotient * strip_width + e;
        visit(gradient.down ? place.remainder : line, gradient.down ? line : place.remainder, held[e]);
      }
    };
    const bool meets_diagonal = place.remainder / strip_width == place.quotient;
    const T diagonal = meets_diagonal ? adjoint_inverse(l(place.remainder, place.remainder)) : T(0);
    for_each([&](int row, int col, T& x) { x = row == col ? diagonal : T(0); });
    terms.apply(for_each);
    for_each([&](int row, int col, const T& x) {
      if (max(row, col) < n) gradient(row, col) = row >= col ? x : T(0);
    });
  }
}

template <Scalar T>
__global__ void __launch_bounds__(tile_warps<T>* warp_size, 1)
    logpdf_backward_warp_tasks(LogpdfBackwardProblem<T> problem, int wave, const __grid_constant__ TilePlan plan) {
  using Inverter = FactorInverse<T>;
  const unsigned item = blockIdx.x;
  const int n = problem.order(item);
  if (n <= 0) return;
  T* const shared = arch::dynamic_shared<T>();
  T* const store = after_bytes(shared, BlockGaussian<T>::bytes(plan.side()));
  const int order = TileTriangle<T>::order(n);
  const Inverter padded(store, order);
  BlockGaussian<T> factor(problem, n, padded.l());
  const Inverter inverse = padded.trailing(order - factor.size);
  const GradientTerms<T> terms(problem, item, after_bytes(store, Inverter::bytes(order)), factor.size);

  inverse.prepare();
  factor.obtain(problem, item, plan, shared, is_mixed(problem.a) ? 0 : upcoming_item(problem.a, wave));
  factor.invert_diagonal();
  const Strided<T> x_bar = strided(problem.x_bar[item]);
#pragma unroll 1
  for (auto col = static_cast<int>((warp_index() + item) % warp_count()); col < problem.x.cols(); col += warp_count()) {
    factor.whiten(problem, item, col, terms.left(col), [&](const auto& vector) {
      vector.for_each([&](int k, T y) { terms.whitened(col, k, conjugate(y)); });
      vector.backward();
      vector.for_each([&](int k, T z) {
        const T gradient = terms.solved(col, k, conjugate(z));
        if (factor.holds(k)) x_bar(k - factor.padding, col) = gradient;
      });
    });
  }
  __syncthreads();

  if (problem.factored) return store_factor_gradient(terms, strided(problem.a[item]), n, strided(problem.a_bar[item]));
  inverse.run(TriangularBlock({false}, false), factor.extreme, true, [&](int top, int left, RegisterTile<T>& tile) {
    terms.apply([&](auto visit) {
      tile.for_each_held(
          [&](int down, int right, T& x) { visit(top + down + tile.lane_row(), left + right + tile.lane_col(), x); });
    });
    TiledMatrix<T, 0>(problem.a_bar[item], factor.padding).store_hermitian(top, left, factor.size, tile, true);
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<GaussianLogpdfBackward, WarpTasks, T> : NoScratch {
  using Problem = detail::LogpdfBackwardProblem<T>;

  static Verdict can_run(const Problem& problem, const Device& device) {
    if (const Verdict verdict = detail::has_few_points(problem); !verdict) return verdict;
    return tiles(problem).template fits<detail::logpdf_backward_warp_tasks<T>>(device, problem.a, problem.a_bar);
  }

  static void launch(const Problem& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    const auto [grid, wave] = tiles(problem).shape(problem.count(), device);
    detail::launch_items<detail::logpdf_backward_warp_tasks<T>>(
        label<GaussianLogpdfBackward, WarpTasks>, problem, grid, wave,
        detail::TilePlan(detail::tiles_along(problem.a.rows())));
  }

 private:
  static detail::TileLaunch<T> tiles(const Problem& problem) {
    const std::int64_t n = problem.a.rows();
    const int side = detail::tiles_along(n);
    return {
        detail::BlockGaussian<T>::bytes(side) + detail::FactorInverse<T>::bytes(detail::TileTriangle<T>::order(n)) +
            sizeof(T) * detail::GradientTerms<T>::elements(problem.x.cols(), detail::round_up(n, detail::strip_width)),
        side * side};
  }
};

}  // namespace batchol
