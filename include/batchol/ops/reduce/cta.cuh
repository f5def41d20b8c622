// Reductions on the GPU: a thread for each short segment, a block for each long one, or many blocks for the only one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <cub/block/block_reduce.cuh>

#include <batchol/core/integer.hpp>
#include <batchol/core/pointer.hpp>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/reduce/spec.hpp>
#include <batchol/runtime/launch.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int reduce_threads = 128;

template <ReductionJob Job>
using JobReduce = cub::BlockReduce<typename Job::Result, reduce_threads>;

/// A thread reduces `term(first)`, `term(first + step)`, ... before `end`, of which there is at least one.
template <ReductionJob Job, class Term>
__device__ __forceinline__ typename Job::Result reduce_run(const Job& job, std::int64_t first, std::int64_t step,
                                                           std::int64_t end, Term term) {
  auto result = term(first);
  for (std::int64_t index = first + step; index < end; index += step) result = job.combine(result, term(index));
  return result;
}

/// The block reduces the terms from `first` to `end`, its threads side by side and each in steps of `step`. The result
/// is thread 0's.
template <ReductionJob Job, class Term>
__device__ __forceinline__ typename Job::Result reduce_block(const Job& job,
                                                             typename JobReduce<Job>::TempStorage& storage,
                                                             std::int64_t first, std::int64_t step, std::int64_t end,
                                                             Term term) {
  using Result = typename Job::Result;
  const int busy = end - first < reduce_threads ? static_cast<int>(end - first) : reduce_threads;
  const Result own = thread_index() < busy ? reduce_run(job, first + thread_index(), step, end, term) : Result{};
  return JobReduce<Job>(storage).Reduce(own, [&](const Result& x, const Result& y) { return job.combine(x, y); }, busy);
}

/// Each block takes `reduce_threads` segments if they are `short_segments`, else one, and then those a grid further on.
template <ReductionJob Job>
__global__ void __launch_bounds__(reduce_threads) reduce_segments(Job job, bool short_segments) {
  __shared__ typename JobReduce<Job>::TempStorage storage;
  const std::int64_t share = short_segments ? reduce_threads : 1;
  for (std::int64_t segment = blockIdx.x * share + (short_segments ? thread_index() : 0); segment < job.segments();
       segment += gridDim.x * share) {
    const auto term = [&](std::int64_t index) { return job.term(segment, index); };
    const std::int64_t length = job.length(segment);
    auto result = job.initial();
    if (length > 0 && short_segments) result = job.combine(result, reduce_run(job, 0, 1, length, term));
    if (length > 0 && !short_segments) {
      const auto terms = reduce_block(job, storage, 0, reduce_threads, length, term);
      if (thread_index() == 0) result = job.combine(result, terms);
      __syncthreads();  // The next segment uses the same storage.
    }
    if (short_segments || thread_index() == 0) job.finish(segment, result);
  }
}

/// The blocks share the only segment, and leave their `parts`. Launched again as one block, it reduces `gathered`
/// parts.
template <ReductionJob Job>
__global__ void __launch_bounds__(reduce_threads) reduce_spread(Job job, typename Job::Result* parts, int gathered) {
  __shared__ typename JobReduce<Job>::TempStorage storage;
  const auto result =
      reduce_block(job, storage, std::int64_t{blockIdx.x} * reduce_threads, std::int64_t{gridDim.x} * reduce_threads,
                   gathered > 0 ? gathered : job.length(0),
                   [&](std::int64_t index) { return gathered > 0 ? parts[index] : job.term(0, index); });
  if (thread_index() != 0) return;
  if (gathered > 0) {
    job.finish(0, job.combine(job.initial(), result));
  } else {
    parts[blockIdx.x] = result;
  }
}

/// How a job is spread over blocks.
template <ReductionJob Job>
class ReductionPlan {
 public:
  explicit ReductionPlan(const ReductionProblem<Job>& problem) : problem_(problem) {}

  [[nodiscard]] std::size_t scratch_bytes() const { return parts() > 1 ? sizeof(Result) * (parts() + 1) : 0; }

  void launch(Label name, std::span<std::byte> scratch) const {
    const Job& job = problem_.job;
    if constexpr (MaySpread<Job>) {
      if (const int count = parts(); count > 1) {
        auto* const partial = aligned_in<Result>(scratch.data());
        launch_blocks<reduce_spread<Job>>(name, count, partial, 0);
        return launch_blocks<reduce_spread<Job>>(name, 1, partial, count);
      }
    }
    const bool short_segments = job.longest() <= longest_short;
    launch_blocks<reduce_segments<Job>>(name, ceil_div(job.segments(), short_segments ? reduce_threads : 1),
                                        short_segments);
  }

 private:
  using Result = typename Job::Result;

  static constexpr std::int64_t longest_short = 16;
  static constexpr std::int64_t most_blocks = 1 << 20;
  static constexpr std::int64_t most_parts = 1024;
  static constexpr std::int64_t least_part = 8 * reduce_threads;

  template <auto Function, class... Arguments>
  void launch_blocks(Label name, std::int64_t blocks, const Arguments&... arguments) const {
    batchol::launch<Function>(
        name, {.blocks = std::min(blocks, most_blocks), .threads = reduce_threads, .stream = problem_.stream},
        problem_.job, arguments...);
  }

  /// The blocks that share a job which spreads. It takes one, and no scratch, if it is small or none is allowed.
  [[nodiscard]] int parts() const {
    bool spreads = false;
    if constexpr (MaySpread<Job>) spreads = problem_.job.spreads();
    if (!spreads) return 1;
    const auto room =
        static_cast<std::int64_t>(std::min<std::size_t>(problem_.scratch_budget / sizeof(Result), most_parts + 1));
    return static_cast<int>(std::min(problem_.job.longest() / least_part, room - 1));
  }

  const ReductionProblem<Job>& problem_;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <detail::ReductionOperation Op, detail::Datum T>
struct Kernel<Op, Cta, T> {
  using Problem = detail::Task<Op, T>;

  static Verdict can_run(const Problem& problem, const Device& device) {
    return detail::fits_device<detail::reduce_segments<decltype(problem.job)>>(device, 0);
  }

  static std::size_t scratch_bytes(const Problem& problem, const Device& /*device*/) {
    return detail::ReductionPlan(problem).scratch_bytes();
  }

  static void launch(const Problem& problem, const Device& /*device*/, std::span<std::byte> scratch) {
    detail::ReductionPlan(problem).launch(label<Op, Cta>, scratch);
  }
};

}  // namespace batchol
