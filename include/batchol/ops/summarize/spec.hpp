// summarize's declaration.
#pragma once

#include <cstdint>
#include <string_view>

#include <batchol/checks/checks.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/summarize/job.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The summary of `info`, as the first argument of `BATCHOL_INSTANTIATE` and `candidates`, whose second is then `int`.
struct Summarize : detail::ReductionSpec {
  static constexpr std::string_view name = "summarize";

  template <detail::Datum>
  using Problem = detail::ReductionProblem<detail::SummaryJob>;

  static detail::Request<Summarize, int> check(Pointer<const int> info, Extent count, Pointer<Summary> out,
                                               const Options& options) {
    const std::int64_t items = count.checked(name, "count");
    return {{{{}, info.get(), items, out.get()}, options.stream},
            {{{"info", info.get(), items}, {"out", out.get(), 1}}}};
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
