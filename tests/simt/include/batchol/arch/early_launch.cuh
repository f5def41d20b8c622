// Stands in for arch/early_launch.cuh. Launches run one after another.
#pragma once

namespace batchol::detail::arch {

inline constexpr int first_with_early_launches = 90;

inline void let_next_launch_start() {}
inline void await_previous_launch() {}

}  // namespace batchol::detail::arch
