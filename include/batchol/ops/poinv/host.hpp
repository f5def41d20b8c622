// poinv in plain C++, on host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/poinv/spec.hpp>
#include <batchol/ops/potrf/host.hpp>
#include <batchol/ops/trtri/host.hpp>

namespace batchol {

template <Scalar T>
struct Kernel<Poinv, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const detail::PoinvProblem<T>& problem, const Device& device, std::span<std::byte> scratch) {
    Kernel<Potrf, Host, T>::launch(problem.factorization(), device, scratch);
    Kernel<Potri, Host, T>::launch(problem.inversion(), device, scratch);
    for (std::int64_t item = 0; item < problem.count(); ++item) {
      if (problem.factor.info[item] > 0) problem.spoil(item, 0, 1);
    }
  }
};

}  // namespace batchol
