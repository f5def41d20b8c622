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
struct Kernel<Posv, Composed, T> : detail::RunsAnything {
  /// Both steps decide here, so whatever either refuses is thrown before the first writes.
  static std::size_t scratch_bytes(const PosvProblem<T>& problem, const detail::Context& context) {
    return std::max(detail::step<Potrf, T>(detail::factor_part(problem), context).scratch_bytes(),
                    detail::step<Potrs, T>(solve_part(problem), context).scratch_bytes());
  }

  static void launch(const PosvProblem<T>& problem, const detail::Context& context, std::span<std::byte> scratch) {
    const detail::ProfilerRange range(label<Posv, Composed>);
    detail::step<Potrf, T>(detail::factor_part(problem), context, scratch).run();
    detail::step<Potrs, T>(solve_part(problem), context, scratch).run();
  }

 private:
  static SolveProblem<T> solve_part(const PosvProblem<T>& problem) {
    SolveProblem<T> solve = problem.solve;
    solve.scratch_budget = problem.scratch_budget;
    return solve;
  }
};

}  // namespace batchol
