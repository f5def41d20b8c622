// summarize as a reduction.
#pragma once

#include <cstdint>

#include <batchol/core/summary.hpp>
#include <batchol/ops/reduce/spec.hpp>

namespace batchol::detail {

struct SummaryJob : IndexedTerms {
  using Result = Summary;

  const int* info;
  std::int64_t count;
  Summary* out;

  __host__ __device__ static std::int64_t segments() { return 1; }
  __host__ __device__ std::int64_t length(std::int64_t /*segment*/) const { return count; }
  [[nodiscard]] std::int64_t longest() const { return count; }
  __host__ __device__ static Summary initial() { return {}; }
  __host__ __device__ Summary term(std::int64_t /*segment*/, std::int64_t item) const {
    return info[item] != 0 ? Summary{1, item, info[item]} : Summary{};
  }
  __host__ __device__ static Summary combine(Summary x, Summary y) {
    const Summary earlier = y.failures == 0 || (x.failures > 0 && x.first < y.first) ? x : y;
    return {x.failures + y.failures, earlier.first, earlier.first_info};
  }
  __host__ __device__ void finish(std::int64_t /*segment*/, Summary summary) const { *out = summary; }
};

}  // namespace batchol::detail
