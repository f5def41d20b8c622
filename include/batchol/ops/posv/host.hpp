// posv in plain C++, on host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <batchol/ops/posv/spec.hpp>
#include <batchol/ops/potrf/host.hpp>
#include <batchol/ops/trsm/host.hpp>

namespace batchol {

template <Scalar T>
struct Kernel<Posv, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const PosvProblem<T>& problem, const Device& device, std::span<std::byte> scratch) {
    const detail::FactorStep<T> factor(problem);
    std::vector<int> orders(factor.order_count);
    for (std::int64_t item = 0; item < factor.order_count; ++item) orders[item] = factor.order(item);
    Kernel<Potrf, Host, T>::launch(factor.given(orders.data()), device, scratch);
    Kernel<Potrs, Host, T>::launch(problem.solve, device, scratch);
  }
};

}  // namespace batchol
