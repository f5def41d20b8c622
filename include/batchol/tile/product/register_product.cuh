// A product of small matrices, spread over the registers of a group of threads.
#pragma once

#include <batchol/base/callable.hpp>
#include <batchol/base/integer.hpp>
#include <batchol/tile/arithmetic.cuh>

namespace batchol::detail {

/// The height of the grid of threads that takes the least time over a product of that shape. A load from shared memory
/// takes as long as four multiplications.
__host__ __device__ constexpr int best_grid_height(int rows, int cols, int threads) {
  int best = 1;
  int least = -1;
  for (int down = 1; down <= threads; ++down) {
    if (threads % down != 0) continue;
    const int tall = ceil_div(rows, down);
    const int wide = ceil_div(cols, threads / down);
    const int cost = 4 * (tall + wide) + tall * wide;
    if (least >= 0 && cost > least) continue;
    best = down;
    least = cost;
  }
  return best;
}

/// The threads stand in a grid of `down` x `across`, which repeats over the result, or over its `Lower` triangle.
template <Scalar T, int Rows, int Cols, bool Lower, int Threads>
class RegisterProduct {
 public:
  /// For the thread of that `rank`, sums `Depth` terms of a b.
  template <int Depth, Callable<int, int> A, Callable<int, int> B>
  __device__ __forceinline__ static RegisterProduct of(const A& a, const B& b, int rank) {
    RegisterProduct product(rank);
    [[maybe_unused]] constexpr int unrolled = Threads == 1 || Depth <= 16 ? Depth : 8;
#pragma unroll unrolled
    for (int k = 0; k < Depth; ++k) {
      T left[height];
      T right[width];
      // Rows and columns past the end are stood in for by the last, and their sums dropped.
#pragma unroll
      for (int i = 0; i < height; ++i)
        left[i] = a((i + 1) * down <= Rows ? product.row(i) : min(product.row(i), Rows - 1), k);
#pragma unroll
      for (int j = 0; j < width; ++j)
        right[j] = b(k, (j + 1) * across <= Cols ? product.col(j) : min(product.col(j), Cols - 1));
      for_each_repeat(
          [&](int i, int j) { product.sums_[i][j] = plus_product(product.sums_[i][j], left[i], conjugate(right[j])); });
    }
    return product;
  }

  /// Calls `visit(row, col, sum)` for each of the thread's elements.
  template <Callable<int, int, T> Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
    for_each_repeat([&](int i, int j) {
      if (row(i) < Rows && col(j) < Cols && (!Lower || col(j) <= row(i))) visit(row(i), col(j), sums_[i][j]);
    });
  }

 private:
  static constexpr int down = best_grid_height(Rows, Cols, Threads);
  static constexpr int across = Threads / down;
  static constexpr int height = ceil_div(Rows, down);
  static constexpr int width = ceil_div(Cols, across);

  __device__ __forceinline__ explicit RegisterProduct(unsigned rank)
      : top_(static_cast<int>(rank % down)), left_(static_cast<int>(rank / down)) {}

  __device__ __forceinline__ int row(int i) const { return top_ + i * down; }
  __device__ __forceinline__ int col(int j) const { return left_ + j * across; }

  template <Callable<int, int> Visit>
  __device__ __forceinline__ static void for_each_repeat(Visit visit) {
#pragma unroll
    for (int e = 0; e < height * width; ++e) {
      if (!Lower || e / height * across < (e % height + 1) * down) visit(e % height, e / height);
    }
  }

  T sums_[height][width] = {};
  int top_, left_;
};

}  // namespace batchol::detail
