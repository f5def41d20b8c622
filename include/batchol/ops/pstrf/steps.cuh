// The steps of a factorization with pivoting, for a block, on chip or in global memory.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cuda/std/utility>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/core/strided.hpp>
#include <batchol/ops/pstrf/spec.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A diagonal entry that is left, and its row.
template <RealScalar R>
struct PivotCandidate {
  R value = -cuda::std::numeric_limits<R>::infinity();
  int row = cuda::std::numeric_limits<int>::max();

  __device__ __forceinline__ PivotCandidate or_better(PivotCandidate other) const {
    return other.value > value || (other.value == value && other.row < row) ? other : *this;
  }
};

/// Finds a block's best candidate. It lies in static shared memory, and needs a barrier between two uses.
template <RealScalar R, int Threads>
class PivotSearch {
 public:
  /// It ends in a barrier.
  __device__ __forceinline__ PivotCandidate<R> best(PivotCandidate<R> own) {
    own = Reduce(reduce_).Reduce(own, [](PivotCandidate<R> x, PivotCandidate<R> y) { return x.or_better(y); });
    if (thread_index() == 0) value_ = own.value;
    if (thread_index() == 0) row_ = own.row;
    __syncthreads();
    return {value_, row_};
  }

 private:
  /// All warps but one only store their candidates.
  using Reduce = cub::BlockReduce<PivotCandidate<R>, Threads, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>;

  typename Reduce::TempStorage reduce_;
  R value_;
  int row_;
};

/// Row i times the adjoint of row j, and times its own.
template <Scalar T>
struct RowProducts {
  T with_other = 0;
  Real<T> with_itself = 0;

  __device__ __forceinline__ void add(T own, T other) {
    with_other = plus_product(with_other, own, other);
    with_itself = real_part(plus_product(T(with_itself), own, own));
  }
};

/// Over the columns from `begin`, a multiple of 8, to before j.
template <Scalar T>
__device__ __forceinline__ RowProducts<T> row_products(Panel<T, true> a, int i, int j, int begin) {
  RowProducts<T> sums;
#pragma unroll 1
  for (int col = (j - 1) & -strip_width; col >= begin; col -= strip_width) {
    T own[strip_width];
    T other[strip_width];
    a.strip(col).read(i, 0, own);
    a.strip(col).read(j, 0, other);
#pragma unroll
    for (int k = strip_width - 1; k >= 0; --k) {
      if (k < j - col) sums.add(own[k], other[k]);
    }
  }
  return sums;
}

template <Scalar T>
__device__ __forceinline__ RowProducts<T> row_products(Strided<T> a, int i, int j, int begin) {
  RowProducts<T> sums;
#pragma unroll 8
  for (int k = j - 1; k >= begin; --k) sums.add(a(i, k), a(j, k));
  return sums;
}

/// The block takes the steps `columns` of an item of order `n`, which is up to date with the columns before them. It is
/// left-looking, so that its work falls with the rank. It returns the rank, or `n` if it has not stopped, and ends in a
/// barrier.
template <int Threads, Scalar T, Callable<int, int> Triangle>
__device__ __forceinline__ int take_pivots(const PivotedProblem<T>& problem, const Triangle& a, int n,
                                           ColumnRange columns, int* pivots) {
  using Candidate = PivotCandidate<Real<T>>;
  __shared__ PivotSearch<Real<T>, Threads> search;
  const auto best_on_diagonal = [&](Real<T> floor) {
    Candidate own;
#pragma unroll 1
    for (int i = columns.begin + thread_index(); i < n; i += Threads)
      own = own.or_better({as_candidate(real_part(a(i, i)), floor), i});
    return search.best(own);
  };
  const auto pivot_at = [&](int j) { return double{real_part(a(j, j))} * real_part(a(j, j)); };

  Candidate best;
  if (columns.begin == 0) best = best_on_diagonal(cuda::std::numeric_limits<Real<T>>::lowest());
  const PivotScale<Real<T>> scale(n, columns.begin > 0 ? pivot_at(0) : best.value, problem.tolerance);
  // The first search had no floor to go by. Only if no step follows does that matter.
  if (columns.begin > 0 || problem.rank_at(0, n, best.value, scale) == 0) {
    __syncthreads();
    best = best_on_diagonal(columns.begin > 0 ? scale.floor_after(pivot_at(columns.begin - 1)) : scale.floor());
  }

  int rank = n;
#pragma unroll 1
  for (int j = columns.begin; j < min(n, columns.end); ++j) {
    rank = problem.rank_at(j, n, best.value, scale);
    if (rank < n) break;
    const Pivot<Real<T>> pivot = take_root(best.value);
#pragma unroll 1
    for (int k = thread_index(); best.row != j && k < n; k += Threads) swap_symmetric(a, j, best.row, k);
    if (thread_index() == divided(j, Threads).remainder) {
      cuda::std::swap(pivots[j], pivots[best.row]);
      a(j, j) = pivot.root;
    }
    __syncthreads();

    Candidate own;
#pragma unroll 1
    for (int i = j + 1 + thread_index(); i < n; i += Threads) {
      RowProducts<T> sums = row_products(a, i, j, columns.begin);
      const T entry = (a(i, j) - sums.with_other) * pivot.inverse_root;
      a(i, j) = entry;
      sums.add(entry, 0);
      own = own.or_better({as_candidate(real_part(a(i, i)) - sums.with_itself, scale.floor_after(pivot.value)), i});
    }
    if (j + 1 < columns.end) best = search.best(own);
  }
  __syncthreads();
  return rank;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
