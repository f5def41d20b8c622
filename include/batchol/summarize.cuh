// How many items failed, and which first.
#pragma once

#include <cstddef>

#include <batchol/core/views.hpp>
#include <batchol/ops/reduce/candidates.cuh>
#include <batchol/ops/summarize/job.hpp>

namespace batchol {
namespace detail::inline BATCHOL_DETAIL_BUILD {

template <class Policy>
auto summarize_call(const int* info, Extent count, Summary* out, const Options& options) {
  Checks(Summarize::name).options(options);
  return reduction_call<Policy>(Summarize{.info = info, .count = count.checked(Summarize::name, "count"), .out = out},
                                options);
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

inline namespace BATCHOL_DETAIL_BUILD {

/// Sums up the `count` values of `info` in `*out`, which lies in the same kind of memory as they do.
template <class Policy = Automatic>
void summarize(Pointer<const int> info, Extent count, Pointer<Summary> out, const Options& options = {}) {
  detail::summarize_call<Policy>(info.get(), count, out.get(), options)
      .run_on({{"info", info.get(), count.checked("summarize", "count")}, {"out", out.get(), 1}});
}

/// The bytes of scratch that the same call of `summarize` would use.
template <class Policy = Automatic>
[[nodiscard]] std::size_t summarize_workspace_size(Pointer<const int> info, Extent count, Pointer<Summary> out,
                                                   const Options& options = {}) {
  return detail::summarize_call<Policy>(info.get(), count, out.get(), options).scratch_bytes();
}

/// Which kernel the same call of `summarize` would run, and why.
template <class Policy = Automatic>
[[nodiscard]] Explanation summarize_explain(Pointer<const int> info, Extent count, Pointer<Summary> out,
                                            const Options& options = {}) {
  return detail::summarize_call<Policy>(info.get(), count, out.get(), options).explain();
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol
