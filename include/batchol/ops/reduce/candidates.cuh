// The one kernel that automatic selection has for a reduction, and how a job becomes a call.
#pragma once

#include <array>

#include <batchol/ops/reduce/cta.cuh>
#include <batchol/ops/reduce/host.hpp>
#include <batchol/select/call.hpp>

namespace batchol::detail::inline BATCHOL_DETAIL_BUILD {

template <ReductionJob Job, Scalar T>
struct Candidates<Reduction<Job>, T> {
  static constexpr auto choices() { return ChoiceList<Cta>{}; }
  static constexpr std::array<const char*, 0> shipped_tables = {};
};

/// Selection is given some scalar, and the job ignores it.
template <class Policy, ReductionJob Job>
Call<Reduction<Job>, float, Policy> reduction_call(const Job& job, const Options& options) {
  return {{job, options.stream}, options};
}

}  // namespace batchol::detail::inline BATCHOL_DETAIL_BUILD
