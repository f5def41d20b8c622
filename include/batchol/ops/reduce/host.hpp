// Reductions in plain C++, on host memory.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/reduce/spec.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {

/// Reduces `part(begin)` to `part(end - 1)` by halves, which keeps a sum's error nearly flat in its length.
template <ReductionJob Job, std::invocable<std::int64_t> Part>
Partial<Job> reduce_by_halves(const Job& job, std::int64_t begin, std::int64_t end, const Part& part) {
  if (end - begin <= 1) return begin < end ? part(begin) : Partial<Job>{};
  const std::int64_t middle = begin + (end - begin) / 2;
  return reduce_by_halves(job, begin, middle, part).with(job, reduce_by_halves(job, middle, end, part));
}

template <ReductionJob Job>
void reduce_on_host(const Job& job) {
  const auto reduce_segment = [&](std::int64_t segment) {
    return reduce_by_halves(job, 0, job.length(segment), [&](std::int64_t index) {
      Partial<Job> one;
      job.walk(segment, index, 1, [&](auto cursor) { one = {job.term(segment, cursor.next()), true}; });
      return one;
    });
  };
  if (job.joins()) return reduce_by_halves(job, 0, job.segments(), reduce_segment).finish(job, 0);
  for (std::int64_t segment = 0; segment < job.segments(); ++segment) reduce_segment(segment).finish(job, segment);
}

}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::ReductionOperation Op, detail::Datum T>
struct Kernel<Op, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const detail::ProblemOf<Op, T>& problem, const Device& /*device*/,
                     std::span<std::byte> /*scratch*/) {
    detail::reduce_on_host(problem.job);
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
