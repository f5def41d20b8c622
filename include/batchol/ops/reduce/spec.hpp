// The reduction that transform_reduce, logdet and the others are jobs of.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <cuda_runtime_api.h>

#include <batchol/base/either_side.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/select/families.hpp>
#include <batchol/select/operation.hpp>

namespace batchol::detail {

/// Each of a job's segments is reduced to one result: `finish(segment, combine(initial(), term, term, ...))`. If the
/// job `joins()` them, all are reduced together, as segment 0. A negative length counts as 0.
///
/// `walk(segment, first, step, visit)` calls `visit(cursor)`. Each `cursor.next()` fetches what `term(segment,
/// fetched)` needs, for the terms `first`, `first + step` and so on. A thread keeps `in_flight` fetches under way.
template <class Job>
concept ReductionJob = requires(const Job& job, std::int64_t index, typename Job::Result result) {
  { job.segments() } -> std::same_as<std::int64_t>;
  { job.joins() } -> std::same_as<bool>;
  { job.length(index) } -> std::same_as<std::int64_t>;
  { job.longest() } -> std::same_as<std::int64_t>;
  { job.initial() } -> std::same_as<decltype(result)>;
  { job.combine(result, result) } -> std::same_as<decltype(result)>;
  job.finish(index, result);
  requires Job::in_flight > 0;
};

/// A job whose terms may be loaded across its segments, and passed on through shared memory. If it `is_even()`, all
/// segments have the same length, and `across(segment, index, step)` is a cursor for that term of every `step`-th one.
/// If it `interleaves()`, like terms of neighbouring segments are neighbours in memory.
template <class Job>
concept EvenJob = ReductionJob<Job> && sizeof(typename Job::Result) <= 32 && alignof(typename Job::Result) <= 16 &&
                  requires(const Job& job) {
                    { job.is_even() } -> std::same_as<bool>;
                    { job.interleaves() } -> std::same_as<bool>;
                    job.across(0, 0, 0).next();
                  };

/// A base for a job that has a result for each segment, and whose `term` takes an index.
struct IndexedTerms {
  struct Cursor {
    std::int64_t index, step;

    __host__ __device__ std::int64_t next() { return (index += step) - step; }
  };

  static constexpr int in_flight = 2;

  __host__ __device__ static bool joins() { return false; }

  BATCHOL_DETAIL_EITHER_SIDE
  template <class Visit>
  __host__ __device__ static void walk(std::int64_t /*segment*/, std::int64_t first, int step, Visit visit) {
    visit(Cursor{first, step});
  }
};

/// The same, where the terms are added.
template <class Value>
struct SumOfEachItem : IndexedTerms {
  using Result = Value;

  __host__ __device__ static Result initial() { return {}; }
  __host__ __device__ static Result combine(Result x, Result y) { return x + y; }
};

/// The result of some terms, or of none: a user's reduction need not have an identity.
template <ReductionJob Job>
struct Partial {
  typename Job::Result value = {};
  bool exists = false;

  __host__ __device__ Partial with(const Job& job, const Partial& other) const {
    if (exists && other.exists) return {job.combine(value, other.value), true};
    return exists ? *this : other;
  }

  __host__ __device__ void finish(const Job& job, std::int64_t segment) const {
    job.finish(segment, exists ? job.combine(job.initial(), value) : job.initial());
  }
};

/// The number of a job's results.
template <ReductionJob Job>
std::int64_t results_of(const Job& job) {
  return job.joins() ? 1 : job.segments();
}

template <ReductionJob Job>
struct ReductionProblem {
  Job job;
  cudaStream_t stream;
  std::size_t scratch_budget = 0;
};

/// What the specs of the reductions share. They have one kernel, and so no table.
struct ReductionSpec {
  static constexpr std::array keys = {Key{.name = "terms"}, Key{.name = "results"}};
  static constexpr std::array last_resort = {Cta::name};

  template <ReductionJob Job>
  static Cell cell(const ReductionProblem<Job>& problem) {
    return {problem.job.longest() * (problem.job.joins() ? problem.job.segments() : 1), results_of(problem.job)};
  }

  template <ReductionJob Job>
  static bool is_empty(const ReductionProblem<Job>& problem) {
    return results_of(problem.job) == 0;
  }

  template <ReductionJob Job>
  static constexpr std::size_t item_scratch_bytes(const ReductionProblem<Job>& /*problem*/) {
    return 0;
  }
};

template <class Op>
concept ReductionOperation = std::derived_from<Op, ReductionSpec>;

}  // namespace batchol::detail
