// posv in plain C++, on host memory.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/ops/posv/spec.hpp>
#include <batchol/ops/potrf/host.hpp>
#include <batchol/ops/trsm/host.hpp>

namespace batchol {

template <Scalar T>
struct Kernel<Posv, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const PosvProblem<T>& problem, const Device& device, std::span<std::byte> scratch) {
    Kernel<Potrf, Host, T>::launch(detail::factor_part(problem), device, scratch);
    Kernel<Potrs, Host, T>::launch(problem.solve, device, scratch);
  }
};

}  // namespace batchol
