// mahalanobis in plain C++, on host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/mahalanobis/spec.hpp>
#include <batchol/ops/reduce/host.hpp>
#include <batchol/ops/trsm/host.hpp>

namespace batchol {

template <Scalar T>
struct Kernel<Mahalanobis, Host, T> : detail::RunsAnything {
  using Problem = detail::MahalanobisProblem<T>;

  static std::size_t scratch_bytes(const Problem& problem, const Device& /*device*/) {
    return Mahalanobis::item_scratch_bytes(problem);
  }

  static void launch(const Problem& problem, const Device& device, std::span<std::byte> scratch) {
    T* const copies = detail::aligned_in<T>(scratch.data());
    for (std::int64_t item = 0; item < problem.x.count(); ++item) {
      const detail::Distances<T> part = problem.part(item, 1, copies);
      for (std::int64_t element = 0; element < problem.x.rows() * problem.x.cols(); ++element) part.copy(element);
      Kernel<Trsm, Host, T>::launch(problem.solve(part), device, {});
      detail::reduce_on_host(part);
    }
  }
};

}  // namespace batchol
