// block_tridiagonal_logdet in plain C++, on host memory.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/ops/block_tridiagonal/host.hpp>
#include <batchol/ops/block_tridiagonal_logdet/spec.hpp>
#include <batchol/ops/reduce/host.hpp>

namespace batchol {

template <Scalar T>
struct Kernel<BlockTridiagonalLogdet, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const detail::TridiagonalLogdetProblem<T>& problem, const Device& device,
                     std::span<std::byte> scratch) {
    Kernel<BlockTridiagonalPotrf, Host, T>::launch(problem, device, scratch);
    detail::reduce_on_host(detail::TridiagonalLogdetJob<T>{{}, problem});
  }
};

}  // namespace batchol
