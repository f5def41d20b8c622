// posv as a call of potrf and one of potrs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/posv/spec.hpp>
#include <batchol/ops/potrf/candidates.cuh>
#include <batchol/ops/potrs/candidates.cuh>
#include <batchol/runtime/range.hpp>
#include <batchol/select/steps.hpp>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
__global__ void list_orders(FactorStep<T> step, int* orders) {
  for_each_in_grid(step.order_count, [&](std::int64_t item) { orders[item] = step.order(item); });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Posv, Composed, T> : detail::RunsAnything {
  /// Both steps decide here, so whatever either refuses is thrown before the first writes.
  static std::size_t scratch_bytes(const PosvProblem<T>& problem, const detail::Context& context) {
    // Sizing asks only whether there are orders.
    const PotrfProblem<T> factor = factor_part(problem, problem.solve.b.lds());
    return std::max(order_bytes(problem) + detail::step<Potrf, T>(factor, context).scratch_bytes(),
                    detail::step<Potrs, T>(solve_part(problem), context).scratch_bytes());
  }

  static void launch(const PosvProblem<T>& problem, const detail::Context& context, std::span<std::byte> scratch) {
    constexpr Label name = label<Posv, Composed>;
    const detail::ProfilerRange range(name);
    int* const orders = detail::aligned_in<int>(scratch.data());
    if (const detail::FactorStep<T> step(problem); step.order_count > 0)
      batchol::launch<detail::list_orders<T>>(name, detail::grid_for(step.order_count, problem.stream), step, orders);
    detail::step<Potrf, T>(factor_part(problem, orders), context, scratch.subspan(order_bytes(problem))).run();
    detail::step<Potrs, T>(solve_part(problem), context, scratch).run();
  }

 private:
  static std::size_t order_bytes(const PosvProblem<T>& problem) {
    const std::int64_t count = detail::FactorStep<T>(problem).order_count;
    return count > 0 ? sizeof(int) * (count + 1) : 0;
  }

  static PotrfProblem<T> factor_part(const PosvProblem<T>& problem, const int* orders) {
    PotrfProblem<T> factor = detail::FactorStep<T>(problem).given(orders);
    factor.scratch_budget = std::max(problem.scratch_budget, order_bytes(problem)) - order_bytes(problem);
    return factor;
  }

  static SolveProblem<T> solve_part(const PosvProblem<T>& problem) {
    SolveProblem<T> solve = problem.solve;
    solve.scratch_budget = problem.scratch_budget;
    return solve;
  }
};

}  // namespace batchol
