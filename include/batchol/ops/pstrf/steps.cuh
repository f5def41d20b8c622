// The steps of a factorization with pivoting, for a group of lanes or a block, on chip or in global memory.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cuda/std/utility>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/core/strided.hpp>
#include <batchol/ops/pstrf/spec.hpp>
#include <batchol/tile/panel.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A diagonal entry that is left, and its row. One that is not finite counts as infinite.
template <RealScalar R>
struct PivotCandidate {
  R value = -cuda::std::numeric_limits<R>::infinity();
  int row = cuda::std::numeric_limits<int>::max();

  __device__ __forceinline__ static PivotCandidate at(int row, R entry) {
    return {is_finite(entry) ? entry : cuda::std::numeric_limits<R>::infinity(), row};
  }

  __device__ __forceinline__ PivotCandidate or_better(PivotCandidate other) const {
    return other.value > value || (other.value == value && other.row < row) ? other : *this;
  }
};

/// Each group of a warp has a matrix. The whole warp calls each method.
template <RealScalar R, int Lanes>
struct PivotLanes {
  __device__ __forceinline__ static Team threads() { return {lane_index() % Lanes, Lanes}; }
  __device__ __forceinline__ static void synchronize() { __syncwarp(); }
  __device__ __forceinline__ static bool any(bool holds) {
    return __ballot_sync(all_lanes, static_cast<int>(holds)) != 0;
  }

  /// It also synchronizes.
  __device__ __forceinline__ static PivotCandidate<R> best(PivotCandidate<R> own) {
#pragma unroll
    for (int step = 1; step < Lanes; step *= 2) {
      own = own.or_better({__shfl_sync(all_lanes, own.value, lane_index() ^ step),
                           __shfl_sync(all_lanes, own.row, lane_index() ^ step)});
    }
    __syncwarp();
    return own;
  }
};

/// The same for a block that has one matrix.
template <RealScalar R, int Threads>
struct PivotBlock {
  using Reduce = cub::BlockReduce<PivotCandidate<R>, Threads>;

  struct Storage {
    typename Reduce::TempStorage reduce;
    R value;
    int row;
  };

  __device__ __forceinline__ static Team threads() { return {thread_index(), Threads}; }
  __device__ __forceinline__ static void synchronize() { __syncthreads(); }
  __device__ __forceinline__ static bool any(bool holds) { return holds; }

  __device__ __forceinline__ PivotCandidate<R> best(PivotCandidate<R> own) const {
    own = Reduce(storage.reduce).Reduce(own, [](PivotCandidate<R> x, PivotCandidate<R> y) { return x.or_better(y); });
    if (thread_index() == 0) storage.value = own.value;
    if (thread_index() == 0) storage.row = own.row;
    __syncthreads();
    return {storage.value, storage.row};
  }

  Storage& storage;
};

template <class Workers, class R>
concept PivotWorkers = requires(const Workers& workers, PivotCandidate<R> candidate) {
  { workers.best(candidate) } -> std::same_as<PivotCandidate<R>>;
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
  int col = j & -strip_width;
  Strip<T> strip = a.strip(col);
  for (int k = j - col - 1; k >= 0; --k) sums.add(strip(i, k), strip(j, k));
#pragma unroll 2
  for (; col > begin; col -= strip_width) {
    strip = a.before(strip, col);
    T own[strip_width];
    T other[strip_width];
    strip.read(i, 0, own);
    strip.read(j, 0, other);
#pragma unroll
    for (int k = strip_width - 1; k >= 0; --k) sums.add(own[k], other[k]);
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

/// Takes the steps `columns` of an item of order `n`, which is up to date with the columns before them. It is
/// left-looking, so that its work falls with the rank. It returns the rank, or `n` if it has not stopped, and ends
/// synchronized.
template <Scalar T, Callable<int, int> Triangle, PivotWorkers<Real<T>> Workers>
__device__ __forceinline__ int take_pivots(const PivotedProblem<T>& problem, const Triangle& a, int n,
                                           ColumnRange columns, int* pivots, const Workers& workers) {
  using Candidate = PivotCandidate<Real<T>>;
  const Team team = workers.threads();
  Candidate own;
  for (int i = columns.begin + team.rank; i < n; i += team.size)
    own = own.or_better(Candidate::at(i, real_part(a(i, i))));
  const double first_root = columns.begin > 0 ? real_part(a(0, 0)) : 0;
  double threshold = problem.threshold(n, first_root * first_root);

  int rank = n;
#pragma unroll 1
  for (int j = columns.begin; workers.any(j < min(rank, columns.end)); ++j) {
    const Candidate best = workers.best(own);
    if (j == 0) threshold = problem.threshold(n, best.value);
    if (j < rank && (best.value <= threshold || j == problem.max_rank)) rank = j;
    if (j <= rank && j < n && best.value > cuda::std::numeric_limits<Real<T>>::max()) rank = -1;

    if (j < rank && best.row != j) {
      for (int k = team.rank; k < n; k += team.size) swap_symmetric(a, j, best.row, k);
      if (team.rank == 0) cuda::std::swap(pivots[j], pivots[best.row]);
    }
    workers.synchronize();

    own = Candidate();
    const Pivot<Real<T>> pivot = take_root(best.value);
    for (int i = j + 1 + team.rank; j < rank && i < n; i += team.size) {
      RowProducts<T> sums = row_products(a, i, j, columns.begin);
      const T entry = (a(i, j) - sums.with_other) * pivot.inverse_root;
      a(i, j) = entry;
      sums.add(entry, 0);
      own = own.or_better(Candidate::at(i, real_part(a(i, i)) - sums.with_itself));
    }
    if (j < rank && team.rank == 0) a(j, j) = pivot.root;
  }
  workers.synchronize();
  return rank;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
