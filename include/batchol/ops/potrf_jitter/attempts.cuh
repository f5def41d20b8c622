// potrf_jitter on the GPU: any of potrf's kernels, and then the retries.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <batchol/ops/potrf/dataflow.cuh>
#include <batchol/ops/potrf_jitter/retry.cuh>
#include <batchol/ops/potrf_jitter/rounds.cuh>
#include <batchol/ops/potrf_jitter/tiny.cuh>
#include <batchol/runtime/range.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_BUILD {

template <KernelChoice Choice, Scalar T>
  requires(KernelFor<Choice, Potrf, T> && !HostChoice<Choice>)
struct Kernel<PotrfJitter, Choice, T> : Kernel<Potrf, Choice, T> {
  using Problem = detail::RetryProblem<T>;

  static std::size_t scratch_bytes(const Problem& problem, const detail::Context& context) {
    const std::size_t first = Kernel<Potrf, Choice, T>::scratch_bytes(problem, context);
    return takes_rounds(problem, context) ? std::max(first, Rounds(problem, context).scratch_bytes()) : first;
  }

  static void launch(const Problem& problem, const detail::Context& context, std::span<std::byte> scratch) {
    const std::int64_t n = problem.l.rows();
    if constexpr (is<Tiny>) {
      if (n <= detail::largest_fused_jitter) return detail::launch_jitter_tiny(problem, /*attempted=*/false);
    }
    const detail::ProfilerRange range(label<PotrfJitter, Choice>);
    Kernel<Potrf, Choice, T>::launch(problem, context, scratch);
    if constexpr (is<Tiny> || is<Thread>) {
      if (n <= detail::JitterOrders::largest && problem.a.step() == 1 && problem.l.step() == 1) {
        return detail::launch_jitter_tiny(problem, /*attempted=*/true);
      }
    }
    if (takes_rounds(problem, context)) return Rounds(problem, context).launch(scratch);
    if (fits_on_chip(problem, context)) return detail::launch_retries<T, detail::RetryOnChip<T>>(problem, context);
    detail::launch_retries<T, detail::RetryInSlabs<T>>(problem, context);
  }

 private:
  template <KernelChoice Family>
  static constexpr bool is = Choice::name == Family::name;

  /// A round is one launch. `Blocked` would make it many, and `Vendor` cannot pass over items.
  using Rounds =
      detail::RetryRounds<T, std::conditional_t<is<WarpTasks> || is<Tiled<>> || is<TiledFma<>> || is<Dataflow<>>,
                                                Choice, detail::LargeDataflow<T>>>;

  static bool fits_on_chip(const Problem& problem, const Device& device) {
    return detail::triangle_bytes<T>(problem.l.rows()) <= device.shared_bytes;
  }

  /// Idle rounds would cost a small matrix too much, and a batch of mixed orders may be mostly small ones.
  static bool takes_rounds(const Problem& problem, const detail::Context& context) {
    constexpr std::int64_t largest_on_chip = 256;
    if (is<Composed> || is<Cta> || (problem.l.rows() <= largest_on_chip && fits_on_chip(problem, context)))
      return false;
    return Rounds(problem, context).can_run();
  }
};

}  // namespace BATCHOL_DETAIL_BUILD

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
