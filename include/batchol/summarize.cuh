// How many items failed, and which first.
#pragma once

#include <batchol/ops/reduce/candidates.cuh>
#include <batchol/ops/summarize/spec.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Sums up the `count` values of `info` in `*out`, which lies in the same kind of memory as they do.
template <class Policy = Automatic>
void summarize(Pointer<const int> info, Extent count, Pointer<Summary> out, const Options& options = {}) {
  detail::call<Summarize, Policy>(options, info, count, out).run();
}

BATCHOL_DETAIL_QUERIES(summarize, Summarize, (),
                       (Pointer<const int> info, Extent count, Pointer<Summary> out, const Options& options = {}),
                       (info, count, out))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
