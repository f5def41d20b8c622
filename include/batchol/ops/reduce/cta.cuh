// Reductions on the GPU: each segment gets as many threads as its length can use, from one to many blocks.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/dependent_launch.cuh>
#include <batchol/base/integer.hpp>
#include <batchol/core/pointer.hpp>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/reduce/group.cuh>
#include <batchol/ops/reduce/short.cuh>
#include <batchol/ops/reduce/spec.hpp>
#include <batchol/runtime/launch.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The `segments` from `first` on, each cut into `parts` of `part_length` terms. A group of `2^lane_bits` takes a part.
struct Partition {
  std::int64_t first, segments;
  std::int64_t parts, part_length;
  int lane_bits;
  /// If so, neighbouring threads fetch for neighbouring parts, and then hand what they have to the groups.
  bool interleaved;
};

/// Without `partials`, it finishes the job. With them, it leaves one for each part, or if the job joins for each block.
template <ReductionJob Job>
__global__ void __launch_bounds__(reduce_threads) reduce_parts(Job job, Partition partition, Partial<Job>* partials) {
  __shared__ typename GroupReduce<Job>::Storage storage;
  const int lanes = 1 << partition.lane_bits;
  const int groups = reduce_threads >> partition.lane_bits;
  const int group = thread_index() >> partition.lane_bits;
  const int fetched_group = partition.interleaved ? thread_index() & (groups - 1) : group;
  const int lane = partition.interleaved ? thread_index() / groups : thread_index() & (lanes - 1);
  const std::int64_t all_parts = partition.segments * partition.parts;

  Partial<Job> joined;
  for (std::int64_t first = std::int64_t{blockIdx.x} * groups; first < all_parts;
       first += std::int64_t{gridDim.x} * groups) {
    const std::int64_t part = first + fetched_group;
    const std::int64_t index = partition.parts == 1 ? part : part / partition.parts;
    const std::int64_t begin = (part - index * partition.parts) * partition.part_length;
    const std::int64_t length = part < all_parts ? job.length(partition.first + index) : 0;
    Partial<Job> own = reduce_run(job, partition.first + index, begin + lane, lanes,
                                  length < begin + partition.part_length ? length : begin + partition.part_length);
    if (job.joins()) {
      joined = joined.with(job, own);
      continue;
    }
    if (partition.interleaved) {
      auto* const handed = arch::dynamic_shared<Partial<Job>>();
      handed[fetched_group * lanes + lane] = own;
      __syncthreads();
      own = handed[thread_index()];
      __syncthreads();
    }
    own = GroupReduce<Job>::reduce(job, storage, lanes, own);
    if ((thread_index() & (lanes - 1)) != 0 || first + group >= all_parts) continue;
    if (partials == nullptr) own.finish(job, partition.first + first + group);
    if (partials != nullptr) partials[first + group] = own;
  }
  if (job.joins()) join_in_block(job, storage, joined, partials);
}

/// Each block finishes a result from `each` partials, starting with that of segment `first`.
template <ReductionJob Job>
__global__ void __launch_bounds__(reduce_threads)
    gather_parts(Job job, std::int64_t first, std::int64_t each, const Partial<Job>* partials) {
  __shared__ typename GroupReduce<Job>::Storage storage;
  arch::await_previous_launch();
  Partial<Job> own;
  for (int k = thread_index(); k < each; k += reduce_threads) own = own.with(job, partials[blockIdx.x * each + k]);
  own = GroupReduce<Job>::reduce(job, storage, reduce_threads, own);
  if (thread_index() == 0) own.finish(job, first + blockIdx.x);
}

/// How a job is spread over the GPU. A segment's parts depend on the lengths and the scratch, and not on the count.
template <ReductionJob Job>
class ReductionPlan {
 public:
  explicit ReductionPlan(const ReductionProblem<Job>& problem) : job_(problem.job), stream_(problem.stream) {
    const std::int64_t runs = ceil_div(job_.longest(), Job::in_flight);
    const auto room = static_cast<std::int64_t>(problem.scratch_budget / sizeof(Partial<Job>)) - 1;
    std::int64_t parts = std::clamp<std::int64_t>(ceil_div(runs, runs_in_part), 1, most_parts);
    if (!job_.joins() && parts > room) parts = 1;
    partition_ = {0,
                  job_.segments(),
                  parts,
                  round_up(ceil_div(job_.longest(), parts), reduce_threads),
                  std::countr_zero(lanes_for(runs)),
                  false};
    if constexpr (EvenJob<Job>) partition_.interleaved = job_.interleaves();

    if (job_.joins()) {
      each_ = std::max<std::int64_t>(1, std::min({blocks_for(partition_), most_parts, room}));
    } else if (parts > 1) {
      each_ = parts;
      partition_.segments = std::min({partition_.segments, room / parts, most_blocks});
    }
  }

  [[nodiscard]] std::size_t scratch_bytes() const {
    return each_ > 1 ? sizeof(Partial<Job>) * (each_ * results(partition_) + 1) : 0;
  }

  void launch(Label name, std::span<std::byte> scratch) const {
    auto* const partials = each_ > 1 ? aligned_in<Partial<Job>>(scratch.data()) : nullptr;
    Partition partition = partition_;
    do {
      partition.segments = std::min(partition.segments, job_.segments() - partition.first);
      launch_parts(name, partition, partials);
      if (each_ > 1) {
        launch_kernel(handle_of<gather_parts<Job>>(), name, grid(results(partition)), Start::programmatic, job_,
                      partition.first, each_, partials);
      }
      partition.first += partition.segments;
    } while (partition.first < job_.segments());
  }

 private:
  static constexpr std::int64_t most_blocks = 1 << 20;
  static constexpr std::int64_t most_parts = 1024;
  static constexpr std::int64_t runs_in_part = 8 * reduce_threads;

  /// A segment costs each of its threads as much as a few runs of terms, so each gets several.
  static unsigned lanes_for(std::int64_t runs) {
    if (runs <= 2) return 1;
    if (runs <= 12) return 4;
    if (runs <= 48) return 8;
    return runs <= 512 ? warp_size : reduce_threads;
  }

  static std::int64_t blocks_for(const Partition& partition) {
    return std::min(ceil_div(partition.segments * partition.parts, reduce_threads >> partition.lane_bits), most_blocks);
  }
  void launch_parts(Label name, const Partition& partition, Partial<Job>* partials) const {
    LaunchConfig config = grid(job_.joins() ? each_ : blocks_for(partition));
    if constexpr (EvenJob<Job>) {
      if (job_.is_even() && job_.longest() > 0 && job_.longest() <= longest_short && job_.segments() > 0) {
        constexpr std::int64_t enough_blocks = 8192;
        const ShortRounds<Job> shape(job_, job_.joins() ? each_ : enough_blocks);
        if (!job_.joins()) config.blocks = ceil_div(job_.segments(), shape.in_block);
        config.shared_bytes = job_.joins() ? 0 : shape.shared_bytes();
        return batchol::launch<reduce_short<Job>>(name, config, job_, shape, partials);
      }
    }
    config.shared_bytes = partition.interleaved ? sizeof(Partial<Job>) * reduce_threads : 0;
    batchol::launch<reduce_parts<Job>>(name, config, job_, partition, partials);
  }

  [[nodiscard]] std::int64_t results(const Partition& partition) const { return job_.joins() ? 1 : partition.segments; }
  [[nodiscard]] LaunchConfig grid(std::int64_t blocks) const {
    return {.blocks = blocks, .threads = reduce_threads, .stream = stream_};
  }

  const Job& job_;
  cudaStream_t stream_;
  /// Those of the first launch.
  Partition partition_ = {};
  /// The partials that make a result.
  std::int64_t each_ = 1;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <detail::ReductionOperation Op, detail::Datum T>
struct Kernel<Op, Cta, T> {
  using Problem = detail::ProblemOf<Op, T>;

  static Verdict can_run(const Problem& problem, const Device& device) {
    return detail::fits_device<detail::reduce_parts<decltype(problem.job)>>(device, 0);
  }

  static std::size_t scratch_bytes(const Problem& problem, const Device& /*device*/) {
    return detail::ReductionPlan(problem).scratch_bytes();
  }

  static void launch(const Problem& problem, const Device& /*device*/, std::span<std::byte> scratch) {
    detail::ReductionPlan(problem).launch(label<Op, Cta>, scratch);
  }
};

}  // namespace batchol
