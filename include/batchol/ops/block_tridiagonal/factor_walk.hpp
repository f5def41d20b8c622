// block_tridiagonal_potrf as a walk along each system.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>

#include <batchol/ops/block_tridiagonal/spec.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A choice's kernel, which also substitutes forwards on the first `cols` right-hand sides. It has
/// `fits(problem, device, cols)` and `launch(name, problem, device, cols)`.
template <KernelChoice Choice, Scalar T>
struct FactorWalk;

template <class Choice>
concept Walks = std::same_as<Choice, Tiny> || std::same_as<Choice, Cta>;

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <detail::Walks Choice, Scalar T>
struct Kernel<BlockTridiagonalPotrf, Choice, T> : NoScratch {
  static Verdict can_run(const detail::TridiagonalProblem<T>& problem, const Device& device) {
    return detail::FactorWalk<Choice, T>::fits(problem, device, 0);
  }

  static void launch(const detail::TridiagonalProblem<T>& problem, const Device& device,
                     std::span<std::byte> /*scratch*/) {
    detail::FactorWalk<Choice, T>::launch(label<BlockTridiagonalPotrf, Choice>, problem, device, 0);
  }
};

}  // namespace batchol
