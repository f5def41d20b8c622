// The inverse of a triangle in shared memory, and its product with its adjoint, a strip at a time.
#pragma once

#include <cstddef>

#include <batchol/tile/panel.cuh>
#include <batchol/tile/panel_solve.cuh>
#include <batchol/tile/product.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// Two triangles in the room of little more than one: each strip of W lies where the next strip of L does. A step that
/// turns a strip of L into that of W thus overwrites only what the step before it has finished with.
///
/// The whole block calls each method, after a barrier. The bits do not depend on the number of warps.
template <Scalar T>
class TriangleInverse {
 public:
  __host__ __device__ static constexpr std::size_t bytes(std::size_t n) { return triangle_bytes<T>(n + strip_width); }

  __device__ __forceinline__ TriangleInverse(T* memory, int n)
      : n_(n),
        size_(round_up(n, strip_width)),
        l_(triangle_at(memory, n + strip_width)),
        w_(triangle_at(memory + (size_ + strip_width + 1) * strip_width, n)),
        zeros_(l_.strip(0).from_row(size_)) {}

  __device__ __forceinline__ Panel<T, true> l() const { return l_; }
  __device__ __forceinline__ Panel<T, true> w() const { return w_; }

  /// Extends L with the identity to whole strips, and clears a block to stand for those above the diagonal. This needs
  /// no barrier before it, and none after it but the one that L itself needs.
  __device__ __forceinline__ void pad() const {
    pad_triangle(l_, n_, block_threads());
    for (int e = thread_index(); e < strip_width * strip_width; e += thread_count())
      zeros_(e / strip_width, e % strip_width) = T(0);
  }

  /// W becomes L^-1, from W L = I, last strip first. It ends in a barrier.
  __device__ __forceinline__ void invert(bool unit, bool extreme) const {
    for (int k = thread_index(); k < size_; k += thread_count()) TriangularBlock::invert(l_, k, unit);
    __syncthreads();
    const SolveOperands operands({true}, extreme);
    const TriangularBlock top({false}, false);
    Team warps = block_warps();
#pragma unroll 1
    for (int col = size_ - strip_width; col >= 0; col -= strip_width) {
#pragma unroll 1
      for (int end = size_ - warps.rank * warp_size; end > col; end -= warps.size * warp_size) {
        const int row = max(col, end - warp_size);
        Product<T, warp_size, strip_width> sum(end - row);
        const auto l_block = [&](int k) { return Transposed<T>{l_.strip(col).from_row(k)}; };
        int k = end - strip_width;
#pragma unroll 1
        for (; k > col && (k > row || (k - col) % (steps * strip_width) != 0); k -= strip_width) {
          sum.add([&](int i, int /*step*/) { return w_block(row + i, k); },
                  [&](int /*i*/, int /*step*/) { return l_block(k); }, operands);
        }
#pragma unroll 1
        for (; k > col; k -= steps * strip_width) {
          const Strip<T> strip = w_.strip(k).from_row(row).opaque();
          const Strip<T> before = w_.before(strip, k).opaque();
          sum.template add<steps>([&](int i, int step) { return (step == 0 ? strip : before).from_row(i); },
                                  [&](int /*i*/, int step) { return l_block(k - step * strip_width); }, operands);
        }
        const Strip<T> target = w_.strip(col).from_row(row);
        sum.write_to(target, 0, [&](int i, int j, T z) { return T(row + i == col + j ? 1 : 0) - z; });
        __syncwarp();
        if (lane_index() >= end - row) continue;
        T x[strip_width];
        target.read(lane_index(), 0, x);
        substitute_backward(x, l_, col, top);
        target.write(lane_index(), 0, x);
      }
      __syncthreads();
      // The first warp has the longest sums, so each takes its turn at that.
      warps.rank = warps.rank + 1 < warps.size ? warps.rank + 1 : 0;
    }
  }

  /// Calls `take(row, col, element)` for each element of the lower triangle of W^H W. Warps share the tiles, those with
  /// the longest sums first.
  template <Callable<int, int, T> Take>
  __device__ __forceinline__ void multiply(Take take) const {
    constexpr int width = 2 * strip_width;
    const Team warps = block_warps();
    int col = warps.rank * width;
#pragma unroll 1
    for (int row = 0; row < size_; row += warp_size) {
      const int end = min(row + warp_size, round_up(size_, width));
#pragma unroll 1
      for (; col < end; col += warps.size * width) {
        Product<T, warp_size, width> sum;
#pragma unroll 1
        for (int k = size_ - strip_width; k >= max(row, col); k -= strip_width) {
          sum.add([&](int i, int /*step*/) { return Transposed<T>{w_block(k, row + i)}; },
                  [&](int j, int /*step*/) { return Transposed<T>{w_block(k, col + j)}; }, FactorOperands());
        }
        sum.for_each([&](int i, int j, T z) {
          if (col + j <= row + i && row + i < n_)
            take(row + i, col + j, row + i == col + j ? T(real_part(z)) : conjugate(z));
        });
      }
      col -= end;
    }
  }

 private:
  static constexpr int steps = RealScalar<T> ? 2 : 1;

  __device__ __forceinline__ Strip<T> w_block(int row, int col) const {
    return row >= col ? w_.strip(col).from_row(row) : zeros_;
  }

  int n_, size_;
  Panel<T, true> l_, w_;
  Strip<T> zeros_;
};

}  // namespace batchol::detail
