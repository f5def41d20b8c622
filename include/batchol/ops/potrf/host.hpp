// potrf in plain C++, on host memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/host/factor.hpp>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol {

/// Neighbours of the same order are factored together.
template <Scalar T>
struct Kernel<Potrf, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const detail::PotrfPart<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    std::array<detail::HostItem<T>, detail::HostLanes<T>::count> group{};
    for (std::int64_t next = 0; next < problem.count();) {
      const int n = problem.order(next);
      if (n <= 0) {
        problem.info[next++] = n < 0 ? -1 : 0;
        continue;
      }
      std::size_t size = 0;
      for (; size < group.size() && next < problem.count() && problem.order(next) == n; ++next)
        group[size++] = {detail::strided(problem.a[next]), detail::strided(problem.l[next]), problem.info + next};
      detail::factor_on_host<T>({group.data(), size}, n);
      for (std::size_t k = 0; problem.zero_other && k < size; ++k) clear_above_diagonal(group[k].l, n);
    }
  }

 private:
  static void clear_above_diagonal(detail::Strided<T> l, int n) {
    const detail::Strided<T> lines = l.as_lines();
    for (int line = 0; line < n; ++line) {
      for (int along = l.down ? 0 : line + 1; along < (l.down ? line : n); ++along) lines(along, line) = 0;
    }
  }
};

}  // namespace batchol
