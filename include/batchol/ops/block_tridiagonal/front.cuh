// A node's block column in shared memory: what the kernels for small blocks are made of.
#pragma once

#include <cstddef>
#include <cstdint>

#include <batchol/ops/block_tridiagonal/elimination.hpp>
#include <batchol/tile/copy/block_copy.cuh>
#include <batchol/tile/factor/panel_factor.cuh>
#include <batchol/tile/product/outer_products.cuh>
#include <batchol/tile/solve/vector_solve.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A packed panel: a diagonal block of order `n`, and below it the couplings to `Sides` neighbours, the later one
/// first. Each part has `width` rows and columns. Its padding is the identity's, and stays so, which lets every step
/// work on whole strips.
///
/// The whole block calls each method. Barriers are the caller's.
template <Scalar T, int Sides>
class Front {
 public:
  __host__ __device__ static constexpr std::size_t bytes(std::size_t n) {
    return Panel<T, true>::bytes((Sides + 1) * round_up(n, strip_width) + 1, round_up(n, strip_width));
  }

  /// `memory` is all zeros, and then `pad` is called, before the first use.
  __device__ __forceinline__ Front(T* memory, int n) : n_(n), panel_(memory, (Sides + 1) * width() + 1, width()) {}

  __device__ __forceinline__ Panel<T, true> panel() const { return panel_; }
  __device__ __forceinline__ int width() const { return round_up(n_, strip_width); }
  __device__ __forceinline__ int first_row(Toward side) const { return side == Toward::later ? width() : 2 * width(); }

  __device__ __forceinline__ void pad() const {
    if (const int k = n_ + thread_index(); k < width()) panel_(k, k) = 1;
  }

  /// These start to copy; see `await_block_copies`.
  __device__ __forceinline__ void fetch(Matrix<T> diagonal) const {
    fetch_blocks(strided(diagonal), n_, n_, panel_, block_threads());
  }
  __device__ __forceinline__ void fetch(Strided<T> coupling, Toward side) const {
    fetch_blocks(coupling, n_, n_, panel_.below(first_row(side)), block_threads());
  }

  __device__ __forceinline__ void store(Matrix<T> diagonal) const {
    store_blocks(strided(diagonal), n_, n_, panel_, block_threads());
  }
  __device__ __forceinline__ void store(Strided<T> coupling, Toward side) const {
    store_blocks(coupling, n_, n_, panel_.below(first_row(side)), block_threads());
  }

  /// Factors the first `height` rows, and returns the diagonal block's `info`. It does not end in a barrier.
  __device__ __forceinline__ int factor(int height) const {
    factor_strips(panel_, height, width(), NoTraffic{});
#pragma unroll 1
    for (int col = thread_index(); col < n_; col += thread_count()) set_root(panel_, col);
    const int good = count_good_pivots(panel_, n_);
    return good < n_ ? good + 1 : 0;
  }

  /// Makes a factor that has been fetched ready for `TriangularBlock`.
  __device__ __forceinline__ void invert_diagonal() const {
#pragma unroll 1
    for (int col = thread_index(); col < width(); col += thread_count()) TriangularBlock::invert(panel_, col);
  }

 private:
  int n_;
  Panel<T, true> panel_;
};

/// For each right-hand side, a vector of three parts, each as long as a front is wide. They hold conjugates, since
/// that is what `VectorSolve` solves with a factor as it lies.
template <Scalar T>
__host__ __device__ constexpr std::size_t front_vector_bytes(std::size_t n, std::size_t cols) {
  return cols == 0 ? 0 : Panel<T>::strip_bytes(cols | 1, 3 * round_up(n, strip_width));
}

template <Scalar T>
__device__ __forceinline__ Panel<T> front_vectors(T* memory, int n, int cols) {
  return {memory, cols | 1, 3 * round_up(n, strip_width)};
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
