// The calls that a `Composed` operation makes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <batchol/base/build.hpp>
#include <batchol/core/options.hpp>
#include <batchol/select/call.hpp>
#include <batchol/select/context.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A call of `Op` within the call that `context` is from. It keeps within `problem.scratch_budget` if it can, and runs
/// in `scratch`.
template <Operation Op, Datum T>
Call<Op, T, Automatic> step(const ProblemOf<Op, T>& problem, const Context& context, const Scratch& scratch = {}) {
  constexpr std::int64_t typical_count = 1024;
  const Options options = {.stream = problem.stream, .scratch = scratch, .choice = context.native ? "native" : ""};
  Call<Op, T, Automatic> call({problem, {}}, options, context.pinned ? std::optional(typical_count) : std::nullopt);
  call.prefer_within(problem.scratch_budget);
  call.choose_for(context);
  return call;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
