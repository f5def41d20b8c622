// potrf_jitter on the GPU: any of potrf's kernels, and then the retries.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>

#include <batchol/ops/potrf/candidates.cuh>
#include <batchol/ops/potrf_jitter/retry.cuh>
#include <batchol/ops/potrf_jitter/tiny.cuh>
#include <batchol/runtime/range.hpp>

namespace batchol {
namespace detail {

/// A choice as it stands in potrf's menu, which may have been compiled in another source file.
template <KernelChoice Choice>
struct Listed : Choice {};

}  // namespace detail

template <KernelChoice Choice, Scalar T>
struct Kernel<Potrf, detail::Listed<Choice>, T> {
  using Problem = detail::PotrfPart<T>;

  static Verdict can_run(const Problem& problem, const detail::Context& context) {
    return entry().can_run(problem, context);
  }

  static std::size_t scratch_bytes(const Problem& problem, const detail::Context& context) {
    return entry().scratch_bytes(problem, context);
  }

  static void launch(const Problem& problem, const detail::Context& context, std::span<std::byte> scratch) {
    entry().launch(problem, context, scratch);
  }

 private:
  static const detail::Candidate<Problem>& entry() {
    constexpr std::size_t index = detail::index_in(detail::spellings(candidates<Potrf, T>()), spelling<Choice>);
    return detail::automatic_menu<Potrf, T>().candidates[index];
  }
};

template <KernelChoice Choice, Scalar T>
  requires(KernelFor<Choice, Potrf, T> && !HostChoice<Choice>)
struct Kernel<PotrfJitter, Choice, T> : Kernel<Potrf, Choice, T> {
  static void launch(const detail::RetryProblem<T>& problem, const detail::Context& context,
                     std::span<std::byte> scratch) {
    if constexpr (std::derived_from<Choice, Tiny>) {
      if (problem.l.rows() <= detail::JitterOrders::largest) return detail::launch_jitter_tiny(problem);
    }
    const detail::ProfilerRange range(label<PotrfJitter, Choice>);
    Kernel<Potrf, Choice, T>::launch(problem, context, scratch);
    detail::launch_retries(problem, context);
  }
};

namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<PotrfJitter, T> : Candidates<Potrf, T> {
  static constexpr auto choices() {
    return []<KernelChoice... Choices>(ChoiceList<Choices...>) {
      return ChoiceList<Listed<Choices>...>{};
    }(candidates<Potrf, T>());
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail
}  // namespace batchol
