// potrf_jitter in plain C++, on host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/potrf/host.hpp>
#include <batchol/ops/potrf_jitter/shifts.hpp>
#include <batchol/select/context.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

inline namespace BATCHOL_DETAIL_BUILD {

/// Any choice on host memory makes the first attempt.
template <HostChoice Choice, Scalar T>
  requires KernelFor<Choice, Potrf, T>
struct Kernel<PotrfJitter, Choice, T> : Kernel<Potrf, Choice, T> {
  static void launch(const detail::RetryProblem<T>& problem, const detail::Context& context,
                     std::span<std::byte> scratch) {
    Kernel<Potrf, Choice, T>::launch(problem, context, scratch);
    for (std::int64_t item = 0; item < problem.count(); ++item) {
      const int n = problem.order(item);
      detail::ShiftSequence<T> shifts(problem, n);
      while (problem.info[item] > 0 && shifts.advance([&] { return detail::largest_diagonal(problem.a[item], n); })) {
        problem.info[item] = detail::factor_on_host(problem.a[item], problem.l[item], n, shifts.current());
      }
      problem.jitter.set(item, shifts.reported());
    }
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
