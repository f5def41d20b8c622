// block_tridiagonal_logdet on the GPU: block_tridiagonal_posv with no right-hand sides, and a reduction.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>

#include <batchol/ops/block_tridiagonal_logdet/spec.hpp>
#include <batchol/ops/block_tridiagonal_posv/candidates.cuh>
#include <batchol/ops/reduce/cta.cuh>

namespace batchol {

template <Scalar T>
struct Kernel<BlockTridiagonalLogdet, Composed, T> : detail::RunsAnything {
  using Problem = detail::TridiagonalLogdetProblem<T>;

  static std::size_t scratch_bytes(const Problem& problem, const detail::Context& context) {
    return std::max(detail::step<BlockTridiagonalPosv, T>(problem, context).scratch_bytes(),
                    detail::ReductionPlan(sums(problem)).scratch_bytes());
  }

  static void launch(const Problem& problem, const detail::Context& context, std::span<std::byte> scratch) {
    constexpr Label name = label<BlockTridiagonalLogdet, Composed>;
    const detail::ProfilerRange range(name);
    detail::step<BlockTridiagonalPosv, T>(problem, context, scratch).run();
    detail::ReductionPlan(sums(problem)).launch(name, scratch);
  }

 private:
  /// It always has room for its parts, so its bits do not depend on the scratch.
  static detail::ReductionProblem<detail::TridiagonalLogdetJob<T>> sums(const Problem& problem) {
    return {{{}, problem}, problem.stream, std::numeric_limits<std::size_t>::max()};
  }
};

namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<BlockTridiagonalLogdet, T> : WithoutTables {
  static constexpr auto choices() { return ChoiceList<Composed>{}; }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail
}  // namespace batchol
