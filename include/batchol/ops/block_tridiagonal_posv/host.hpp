// block_tridiagonal_posv in plain C++, on host memory.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/ops/block_tridiagonal/host.hpp>
#include <batchol/ops/block_tridiagonal_posv/spec.hpp>

namespace batchol {

template <Scalar T>
struct Kernel<BlockTridiagonalPosv, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const detail::TridiagonalProblem<T>& problem, const Device& device, std::span<std::byte> scratch) {
    Kernel<BlockTridiagonalPotrf, Host, T>::launch(problem, device, scratch);
    Kernel<BlockTridiagonalPotrs, Host, T>::launch(problem, device, scratch);
  }
};

}  // namespace batchol
