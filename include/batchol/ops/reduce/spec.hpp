// The reduction that transform_reduce, logdet and the others are jobs of.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <cuda_runtime_api.h>

#include <batchol/core/scalar.hpp>
#include <batchol/select/families.hpp>
#include <batchol/select/operation.hpp>

namespace batchol::detail {

/// Each of a job's segments is reduced to one result: `finish(segment, combine(initial(), term(segment, 0), ...))`.
/// A negative length counts as 0.
template <class Job>
concept ReductionJob = requires(const Job& job, std::int64_t index, typename Job::Result result) {
  { job.segments() } -> std::same_as<std::int64_t>;
  { job.length(index) } -> std::same_as<std::int64_t>;
  { job.longest() } -> std::same_as<std::int64_t>;
  { job.initial() } -> std::same_as<decltype(result)>;
  { job.term(index, index) } -> std::same_as<decltype(result)>;
  { job.combine(result, result) } -> std::same_as<decltype(result)>;
  job.finish(index, result);
};

/// A job that can tell whether it has one segment, which the whole GPU should share.
template <class Job>
concept MaySpread = requires(const Job& job) {
  { job.spreads() } -> std::same_as<bool>;
};

/// A base for a job whose segments are items, and whose results are added.
template <class Value>
struct SumOfEachItem {
  using Result = Value;

  __host__ __device__ static Result initial() { return {}; }
  __host__ __device__ static Result combine(Result x, Result y) { return x + y; }
};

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
    return {problem.job.longest(), problem.job.segments()};
  }

  template <ReductionJob Job>
  static bool is_empty(const ReductionProblem<Job>& problem) {
    return problem.job.segments() == 0;
  }

  template <ReductionJob Job>
  static constexpr std::size_t item_scratch_bytes(const ReductionProblem<Job>& /*problem*/) {
    return 0;
  }
};

template <class Op>
concept ReductionOperation = std::derived_from<Op, ReductionSpec>;

}  // namespace batchol::detail
