// poinv as a call of potrf and one of potri.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/poinv/spec.hpp>
#include <batchol/ops/potrf/candidates.cuh>
#include <batchol/ops/potri/candidates.cuh>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/runtime/range.hpp>
#include <batchol/select/steps.hpp>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A thread looks at each item, and its warp takes those that have failed.
template <Scalar T>
__global__ void spoil_failed(PoinvProblem<T> problem) {
  const std::int64_t seen = std::int64_t{blockIdx.x} * thread_count() + thread_index();
  const bool failed = seen < problem.count() && problem.factor.info[seen] > 0;
  for (unsigned left = __ballot_sync(all_lanes, failed); left != 0; left &= left - 1)
    problem.spoil(seen - lane_index() + __ffs(static_cast<int>(left)) - 1, lane_index(), warp_size);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

/// A failed factor has its first NaN at the pivot that failed, so potri reports the same `info` again.
template <Scalar T>
struct Kernel<Poinv, Composed, T> : detail::RunsAnything {
  using Problem = detail::PoinvProblem<T>;

  static std::size_t scratch_bytes(const Problem& problem, const detail::Context& context) {
    return std::max(detail::step<Potrf, T>(problem.factorization(), context).scratch_bytes(),
                    detail::step<Potri, T>(problem.inversion(), context).scratch_bytes());
  }

  static void launch(const Problem& problem, const detail::Context& context, std::span<std::byte> scratch) {
    constexpr int threads = 256;
    const detail::ProfilerRange range(label<Poinv, Composed>);
    detail::step<Potrf, T>(problem.factorization(), context, scratch).run();
    detail::step<Potri, T>(problem.inversion(), context, scratch).run();
    detail::launch_items<detail::spoil_failed<T>>(label<Poinv, Composed>, problem,
                                                  {.threads = threads, .items_per_block = threads});
  }
};

}  // namespace batchol
