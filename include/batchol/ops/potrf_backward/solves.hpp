// The two solves that turn the Hermitian part of the product into the gradient.
#pragma once

#include <array>

#include <batchol/ops/potrf_backward/spec.hpp>
#include <batchol/ops/trsm/problem.hpp>

namespace batchol::detail {

/// S becomes L^-H S, and then that times L^-1, whose transpose is a solve with L^T.
template <Scalar T>
std::array<SolveProblem<T>, 2> backward_solves(const BackwardProblem<T>& problem) {
  const SolveProblem<T> left = {.l = problem.l,
                                .b = problem.a_bar,
                                .stream = problem.stream,
                                .forward = false,
                                .scratch_budget = problem.scratch_budget};
  SolveProblem<T> right = left;
  right.b = problem.a_bar.transposed();
  right.conjugate = true;
  return {left, right};
}

}  // namespace batchol::detail
