// A block's product of operands that are worked out element by element.
#pragma once

#include <batchol/base/callable.hpp>
#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/product/product.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// A square tile of a conj(b)^T, by a block of `threads`. Its operands pass through registers, so they may be parts of
/// triangles, or of several matrices.
template <Scalar T>
class GeneratedProduct {
 public:
  static constexpr int size = 64;
  static constexpr int threads = 128;
  static constexpr int depth = sizeof(T) <= 8 ? 32 : 16;
  static constexpr std::size_t shared_bytes = Panel<T>::strip_bytes(2 * size + 1, depth);

  /// Sums the terms [`begin`, `end`) of `a(i, k)` and `b(j, k)`, which are zero where they have no element, and calls
  /// `take(i, j, sum)`. Threads run along the terms of an operand that lies that way in memory.
  template <Callable<int, std::int64_t> A, Callable<int, std::int64_t> B, Callable<int, int, T> Take,
            OperandRule Rule = SolveOperands>
  __device__ __forceinline__ static void multiply(T* shared, std::int64_t begin, std::int64_t end, A a, bool along_a,
                                                  B b, bool along_b, Take take,
                                                  const Rule& rule = SolveOperands({false}, false)) {
    const auto stage_both = [&](Panel<T> panel, std::int64_t first) {
      const auto stage = [&](int top, auto element, bool along) {
        T x[size * depth / threads];
        const auto for_each = [&](auto visit) {
#pragma unroll
          for (int e = 0; e < size * depth / threads; ++e) {
            const int index = e * threads + thread_index();
            visit(x[e], along ? index / depth : index % size, along ? index % depth : index / size);
          }
        };
        for_each([&](T& held, int i, int k) { held = first + k < end ? element(i, first + k) : T(0); });
        for_each([&](const T& held, int i, int k) { panel(top + i, k) = held; });
      };
      stage(0, a, along_a);
      stage(size, b, along_b);
    };
    multiply_staged(shared, begin, end, stage_both, [](int /*row*/, int /*col*/) { return true; }, take, rule);
  }

  /// The same, where the block's `stage(panel, first)` puts `depth` terms of a in a panel's first rows, and those of b
  /// below them. A quarter of the tile is left out unless it is `wanted(row, col)`.
  template <Callable<Panel<T>, std::int64_t> Stage, Callable<int, int> Wanted, Callable<int, int, T> Take,
            OperandRule Rule = SolveOperands>
  __device__ __forceinline__ static void multiply_staged(T* shared, std::int64_t begin, std::int64_t end, Stage stage,
                                                         Wanted wanted, Take take,
                                                         const Rule& rule = SolveOperands({false}, false)) {
    const Panel<T> panel(shared, 2 * size + 1, depth);
    const int row = warp_index() / 2 * warp_size;
    const int col = warp_index() % 2 * warp_size;
    Product<T, warp_size, warp_size> sum;
#pragma unroll 1
    for (std::int64_t first = begin; first < end; first += depth) {
      stage(panel, first);
      __syncthreads();
#pragma unroll 1
      for (int k = 0; k < depth && wanted(row, col); k += strip_width)
        sum.add(rows_of(panel.strip(k).from_row(row)), rows_of(panel.strip(k).from_row(size + col)), rule,
                std::same_as<Rule, FactorOperands> && first + k == begin);
      __syncthreads();
    }
    if (wanted(row, col)) sum.for_each([&](int i, int j, T element) { take(row + i, col + j, element); });
  }
};

}  // namespace batchol::detail
