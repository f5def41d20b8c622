// The calls that a `Composed` operation makes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/core/build.hpp>
#include <batchol/core/options.hpp>
#include <batchol/select/call.hpp>

namespace batchol::detail {

/// What the steps of a composed call inherit from it.
struct StepOptions {
  Options options;
  /// The call is pinned to `Composed`, so an item's bits must not depend on the count.
  bool steady = false;
};

inline namespace BATCHOL_DETAIL_BUILD {

template <Operation Op, class Policy>
StepOptions step_options(Options options) {
  const Pin pin = pin_of<Op, Policy>(options);
  const bool steady = names_a_choice<Policy>(pin);
  options.choice = steady || pin.is_native() ? "native" : "";
  return {options, steady};
}

/// One step, which works in `scratch` unless that is empty.
template <Operation Op, Scalar T>
Call<Op, T, Automatic> step(const typename Op::template Problem<T>& problem, StepOptions inherited,
                            const Device& device, std::span<std::byte> scratch = {}) {
  constexpr std::int64_t typical_count = 1024;
  if (!scratch.empty()) inherited.options.scratch = scratch;
  Call<Op, T, Automatic> call(problem, inherited.options, &device);
  if (inherited.steady) call.choose_as_for(typical_count);
  return call;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
