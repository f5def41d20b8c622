// A block gets a covariance's factor on chip, by factoring or by loading it.
#pragma once

#include <cstddef>
#include <cstdint>

#include <batchol/ops/common/tile_launch.cuh>
#include <batchol/ops/gaussian_logpdf/on_chip.cuh>
#include <batchol/tile/copy/block_copy.cuh>
#include <batchol/tile/solve/vector_solve.cuh>
#include <batchol/tile/tasks/tiled_factor.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The factor of order `n` > 0, made up to whole strips by an identity: before it if it is factored here, and else
/// after it.
template <Scalar T>
struct BlockGaussian {
  using Store = TileTriangle<T>;

  /// Besides the triangle, which has the order `Store::order(n)`.
  __host__ __device__ static constexpr std::size_t bytes(int side) { return TiledFactor<Store>::bytes(side); }

  __device__ __forceinline__ BlockGaussian(const Gaussians<T>& problem, int order, Panel<T, true> triangle)
      : n(order),
        size(round_up(n, strip_width)),
        padding(problem.factored ? 0 : size - n),
        l(triangle.trailing(Store::order(n) - size)),
        triangle_(triangle) {}

  /// The whole block calls it. It ends in a barrier.
  __device__ __forceinline__ void obtain(const Gaussians<T>& problem, std::int64_t item, const TilePlan& plan,
                                         T* memory, std::ptrdiff_t upcoming) {
    if (problem.factored) {
      fetch_blocks(strided(problem.a[item]), n, n, l, block_threads());
      pad_triangle(l, n, block_threads());
    } else {
      const TiledFactor<Store> factor(plan, problem.a[item], n, {triangle_, n, plan.side()}, memory);
      int status = 0;
      factor.factor(status, upcoming);
      __syncthreads();
      factor.complete();
      for (int k = thread_index(); k < size; k += thread_count()) l(k, k) = take_root(l.pivot(k)).root;
    }
    await_block_copies();
    extreme = has_extreme_diagonal(l, size);
  }

  /// Then a whole warp may call this.
  __device__ __forceinline__ Normalizer<T> normalizer() const {
    return normalizer_in_lanes<warp_size, T>(n, [&](int k) { return l(padding + k, padding + k); });
  }

  /// Then the whole block makes it ready to be solved with, between two barriers.
  __device__ __forceinline__ void invert_diagonal() const {
    __syncthreads();
    for (int k = thread_index(); k < size; k += thread_count()) TriangularBlock::invert(l, k);
    __syncthreads();
  }

  /// A warp puts conj(y) in the `size` elements at `memory`, and calls `take(vector)`.
  template <class Take>
  __device__ __forceinline__ void whiten(const Gaussians<T>& problem, std::int64_t item, int col, T* memory,
                                         Take take) const {
    const Strided<const T> x = strided(problem.x[item]);
    const TriangularBlock top({false}, false);
    const VectorSolve<T, warp_size, TriangularBlock> vector(l, top, Panel<T>(memory, 1, size), 0, size, size);
    vector.assign(
        [&](int k, T /*old*/) { return holds(k) ? ConjugateIf{!problem.conjugate}(x(k - padding, col)) : T(0); });
    vector.forward();
    take(vector);
  }

  /// Whether a row is the factor's own.
  __device__ __forceinline__ bool holds(int k) const {
    return static_cast<unsigned>(k - padding) < static_cast<unsigned>(n);
  }

  int n, size, padding;
  Panel<T, true> l;
  bool extreme = false;

 private:
  Panel<T, true> triangle_;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
