// Reductions of short segments, too short for a thread to keep many loads of one under way.
#pragma once

#include <cstddef>
#include <cstdint>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/base/integer.hpp>
#include <batchol/ops/reduce/group.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int longest_short = reduce_threads / 2;

/// A round is a term for each thread, which makes `in_round` segments. A block loads `rounds` of them at a time.
template <EvenJob Job>
struct ShortRounds {
  static constexpr int rounds = sizeof(typename Job::Result) <= 8 ? 8 : 2;

  ShortRounds(const Job& job, std::int64_t blocks)
      : length(static_cast<int>(job.longest())),
        in_round(reduce_threads / length),
        interleaved(job.interleaves()),
        in_block(round_up(ceil_div(job.segments(), blocks), rounds * in_round)) {}

  /// An odd pitch keeps the segments in different banks.
  [[nodiscard]] __host__ __device__ int pitch() const { return length | 1; }
  [[nodiscard]] std::size_t shared_bytes() const { return sizeof(typename Job::Result) * rounds * in_round * pitch(); }

  int length, in_round;
  bool interleaved;
  std::int64_t in_block;
};

/// Each thread fetches one term of many segments, and then finishes whole ones from shared memory. For `partials`, see
/// `reduce_parts`.
template <EvenJob Job>
__global__ void __launch_bounds__(reduce_threads)
    reduce_short(Job job, ShortRounds<Job> shape, Partial<Job>* partials) {
  constexpr int rounds = ShortRounds<Job>::rounds;
  __shared__ typename GroupReduce<Job>::Storage storage;
  auto* const terms = arch::dynamic_shared<typename Job::Result>();
  const auto [high, low] = divided(thread_index(), shape.interleaved ? shape.in_round : shape.length);
  const int slot = shape.interleaved ? low : high;
  const int index = shape.interleaved ? high : low;
  const bool loads = slot < shape.in_round && index < shape.length;
  const std::int64_t begin = blockIdx.x * shape.in_block;
  const std::int64_t end = begin + shape.in_block < job.segments() ? begin + shape.in_block : job.segments();
  auto cursor = job.across(begin + slot < end ? begin + slot : 0, loads ? index : 0, shape.in_round);

  Partial<Job> joined;
  for (std::int64_t first = begin; first < end; first += rounds * shape.in_round) {
    const int present = end - first < rounds * shape.in_round ? static_cast<int>(end - first) : rounds * shape.in_round;
    const auto for_each_round = [&](auto visit) {
#pragma unroll
      for (int round = 0; round < rounds; ++round) {
        if (const int segment = round * shape.in_round + slot; loads && segment < present) visit(round, segment);
      }
    };
    decltype(cursor.next()) fetched[rounds] = {};
    for_each_round([&](int round, int /*segment*/) { fetched[round] = cursor.next(); });
    if (job.joins()) {
      Partial<Job> run;
      for_each_round(
          [&](int round, int segment) { run = run.with(job, {job.term(first + segment, fetched[round]), true}); });
      joined = joined.with(job, run);
      continue;
    }

    for_each_round([&](int round, int segment) {
      terms[segment * shape.pitch() + index] = job.term(first + segment, fetched[round]);
    });
    __syncthreads();
    for (int segment = thread_index(); segment < present; segment += reduce_threads) {
      typename Job::Result value = terms[segment * shape.pitch()];
#pragma unroll 4
      for (int k = 1; k < shape.length; ++k) value = job.combine(value, terms[segment * shape.pitch() + k]);
      Partial<Job>{value, true}.finish(job, first + segment);
    }
    __syncthreads();
  }
  if (job.joins()) join_in_block(job, storage, joined, partials);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
