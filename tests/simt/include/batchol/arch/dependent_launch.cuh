// Stands in for arch/dependent_launch.cuh. Launches run one after another.
#pragma once

#include <batchol/base/build.hpp>

namespace batchol::detail::arch {

inline constexpr int first_with_dependent_launch = 90;

inline void launch_dependents() {}
inline void await_previous_launch() {}

}  // namespace batchol::detail::arch
