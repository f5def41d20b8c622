// posv as a call of potrf and one of potrs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include <batchol/ops/posv/spec.hpp>
#include <batchol/ops/potrf/candidates.cuh>
#include <batchol/ops/potrs/candidates.cuh>
#include <batchol/runtime/range.hpp>
#include <batchol/select/steps.hpp>

namespace batchol {

template <Scalar T>
struct Kernel<Posv, Composed, T> : RunsAnything {
  /// Both steps decide here, so whatever either refuses is thrown before the first writes.
  static std::size_t scratch_bytes(const PosvProblem<T>& problem, const Device& device) {
    return std::max(detail::step<Potrf, T>(problem.factor, problem.steps, device).scratch_bytes(),
                    detail::step<Potrs, T>(problem.solve, problem.steps, device).scratch_bytes());
  }

  static void launch(const PosvProblem<T>& problem, const Device& device, std::span<std::byte> scratch) {
    const detail::ProfilerRange range(label<Posv, Composed>);
    detail::step<Potrf, T>(problem.factor, problem.steps, device, scratch).run();
    detail::step<Potrs, T>(problem.solve, problem.steps, device, scratch).run();
  }
};

}  // namespace batchol
