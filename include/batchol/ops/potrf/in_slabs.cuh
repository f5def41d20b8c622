// A block's factorization of an item of any order: what `Tiled` and the retries of potrf_jitter do.
#pragma once

#include <cstdint>

#include <batchol/ops/potrf/part.hpp>
#include <batchol/tile/factor/factor_slab.cuh>

namespace batchol::detail {

/// A block factors one item of order `n`, left-looking, and ends in a barrier.
template <SlabShape Shape, Scalar T>
__device__ __forceinline__ void factor_in_slabs(const PotrfPart<T>& problem, std::int64_t item, int n, bool in_place,
                                                T* shared) {
  const TileCopy<T> l(problem.l[item], n);
  for (int col = 0; col < n; col += Shape::width) {
    for (int row = col; row < n; row += Shape::height) {
      const FactorSlab<Shape> slab(l, row, col, shared);
#pragma unroll 1
      for (int begin = 0, end = -1; end < col; begin = end) {
        end = min(begin + longest_sum<Shape>(n), col);
        slab.load_updated(begin, end, in_place || begin > 0, [&] { return problem.a[arch::keep(item)]; });
        if (end == col && row == col) slab.factor(problem.info[item]);
        if (end == col && row > col) slab.solve();
        slab.store();
        __syncthreads();  // The next slab reads what this one wrote, into the same shared memory.
      }
    }
  }
}

}  // namespace batchol::detail
