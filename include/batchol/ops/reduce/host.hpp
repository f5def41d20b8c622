// Reductions in plain C++, on host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/reduce/spec.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol {
namespace detail {

/// By halves, which keeps a sum's error nearly flat in its length. The range is not empty.
template <ReductionJob Job>
typename Job::Result reduce_on_host(const Job& job, std::int64_t segment, std::int64_t begin, std::int64_t end) {
  if (end - begin == 1) return job.term(segment, begin);
  const std::int64_t middle = begin + (end - begin) / 2;
  return job.combine(reduce_on_host(job, segment, begin, middle), reduce_on_host(job, segment, middle, end));
}

template <ReductionJob Job>
void reduce_on_host(const Job& job) {
  for (std::int64_t segment = 0; segment < job.segments(); ++segment) {
    const std::int64_t length = job.length(segment);
    job.finish(segment,
               length > 0 ? job.combine(job.initial(), reduce_on_host(job, segment, 0, length)) : job.initial());
  }
}

}  // namespace detail

template <detail::ReductionOperation Op, detail::Datum T>
struct Kernel<Op, Host, T> : RunsAnything, NoScratch {
  static void launch(const detail::Task<Op, T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    detail::reduce_on_host(problem.job);
  }
};

}  // namespace batchol
