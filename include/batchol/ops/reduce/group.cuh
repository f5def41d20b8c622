// How a group of threads reduces some of a job's terms.
#pragma once

#include <cstdint>

#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>

#include <batchol/ops/reduce/spec.hpp>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

inline constexpr int reduce_threads = 256;

/// A thread reduces the terms `first`, `first + step`, ... before `end`. The step is a power of two.
template <ReductionJob Job>
__device__ __forceinline__ Partial<Job> reduce_run(const Job& job, std::int64_t segment, std::int64_t first, int step,
                                                   std::int64_t end) {
  Partial<Job> run;
  if (first >= end) return run;
  job.walk(segment, first, step, [&](auto cursor) {
    const auto take = [&](int count) {
      decltype(cursor.next()) fetched[Job::in_flight] = {};
#pragma unroll
      for (int k = 0; k < Job::in_flight; ++k) {
        if (k < count) fetched[k] = cursor.next();
      }
      typename Job::Result value = job.term(segment, fetched[0]);
#pragma unroll
      for (int k = 1; k < Job::in_flight; ++k) {
        if (k < count) value = job.combine(value, job.term(segment, fetched[k]));
      }
      run = run.with(job, {value, true});
    };
    std::int64_t left = ((end - 1 - first) >> (__ffs(step) - 1)) + 1;
#pragma unroll 1
    for (; left >= Job::in_flight; left -= Job::in_flight) take(Job::in_flight);
    if (left > 0) take(static_cast<int>(left));
  });
  return run;
}

/// Combines what the threads of each group hold. A group is 1, 4, 8 or 32 neighbouring threads, or the block.
template <ReductionJob Job>
class GroupReduce {
  using Block = cub::BlockReduce<Partial<Job>, reduce_threads>;
  template <int Lanes>
  using Warp = cub::WarpReduce<Partial<Job>, Lanes>;

 public:
  union Storage {
    typename Block::TempStorage block;
    typename Warp<4>::TempStorage fours[reduce_threads / 4];
    typename Warp<8>::TempStorage eights[reduce_threads / 8];
    typename Warp<warp_size>::TempStorage warps[reduce_threads / warp_size];
  };

  /// The whole block calls it. The result is each group's first thread's, and the storage may be used again at once.
  __device__ __forceinline__ static Partial<Job> reduce(const Job& job, Storage& storage, int lanes, Partial<Job> own) {
    const auto combine = [&](const Partial<Job>& x, const Partial<Job>& y) { return x.with(job, y); };
    if (lanes == 4) own = Warp<4>(storage.fours[thread_index() / 4]).Reduce(own, combine);
    if (lanes == 8) own = Warp<8>(storage.eights[thread_index() / 8]).Reduce(own, combine);
    if (lanes == warp_size) own = Warp<warp_size>(storage.warps[thread_index() / warp_size]).Reduce(own, combine);
    __syncwarp();
    if (lanes == reduce_threads) {
      own = Block(storage.block).Reduce(own, combine);
      __syncthreads();
    }
    return own;
  }
};

/// The block combines what its threads hold of a job that joins. Without `partials`, that finishes the job.
template <ReductionJob Job>
__device__ __forceinline__ void join_in_block(const Job& job, typename GroupReduce<Job>::Storage& storage,
                                              Partial<Job> own, Partial<Job>* partials) {
  own = GroupReduce<Job>::reduce(job, storage, reduce_threads, own);
  if (thread_index() != 0) return;
  if (partials == nullptr) return own.finish(job, 0);
  partials[blockIdx.x] = own;
}

}  // namespace batchol::detail
