// The kernels that automatic selection has for potrf_jitter: potrf's own, with its tables.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/ops/potrf/candidates.cuh>
#include <batchol/ops/potrf_jitter/attempts.cuh>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {

/// A choice as it stands in potrf's registry, which may have been compiled in another source file.
template <KernelChoice Choice>
struct TypeErased : Choice {};

}  // namespace detail

template <KernelChoice Choice, Scalar T>
struct Kernel<Potrf, detail::TypeErased<Choice>, T> {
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
    return detail::automatic_registry<Potrf, T>().candidates[index];
  }
};

namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<PotrfJitter, T> : Candidates<Potrf, T> {
  static constexpr auto choices() {
    return []<KernelChoice... Choices>(ChoiceList<Choices...>) {
      return ChoiceList<TypeErased<Choices>...>{};
    }(candidates<Potrf, T>());
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
