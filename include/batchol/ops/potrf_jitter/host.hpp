// Second attempts in plain C++, on host memory.
#pragma once

#include <cstdint>

#include <batchol/ops/potrf/host.hpp>
#include <batchol/ops/potrf_jitter/spec.hpp>

namespace batchol::detail {

template <Scalar T>
void retry_on_host(const RetryProblem<T>& problem) {
  for (std::int64_t item = 0; item < problem.count(); ++item) {
    const int n = problem.order(item);
    ShiftSequence<T> shifts(problem, item, n);
    while (problem.info[item] > 0 && shifts.advance()) {
      problem.info[item] = factor_on_host(problem.a[item], problem.l[item], n, shifts.current());
    }
    problem.jitter.set(item, shifts.reported());
  }
}

}  // namespace batchol::detail
