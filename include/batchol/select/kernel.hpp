// What a choice must bring to serve an operation.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <batchol/base/build.hpp>
#include <batchol/base/text.hpp>
#include <batchol/core/device.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/select/choice.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// Whether a kernel can run a problem, and if not, why. Making one allocates nothing.
class Verdict {
 public:
  static constexpr Verdict yes() { return {nullptr, std::nullopt}; }

  /// `reason` must outlive the verdict. A `figure` completes it: `no("its largest order is", 32)`.
  static constexpr Verdict no(const char* reason, std::optional<std::int64_t> figure = std::nullopt) {
    return {reason, figure};
  }

  constexpr explicit operator bool() const { return reason_ == nullptr; }

  /// Empty if the kernel can run.
  [[nodiscard]] std::string reason() const {
    if (reason_ == nullptr) return {};
    return figure_ ? detail::concat(reason_, " ", *figure_) : reason_;
  }

 private:
  constexpr Verdict(const char* reason, std::optional<std::int64_t> figure) : reason_(reason), figure_(figure) {}

  const char* reason_;
  std::optional<std::int64_t> figure_;
};

/// A base for a `Kernel` that needs no scratch.
struct NoScratch {
  template <class Problem>
  static constexpr std::size_t scratch_bytes(const Problem& /*problem*/, const Device& /*device*/) {
    return 0;
  }
};

namespace detail {

/// A base for a `Kernel` that has no limits.
struct RunsAnything {
  template <class Problem>
  static constexpr Verdict can_run(const Problem& /*problem*/, const Device& /*device*/) {
    return Verdict::yes();
  }
};

}  // namespace detail

/// A choice that works on host memory says so with `static constexpr bool on_host = true`. No GPU is asked anything.
template <class Choice>
concept HostChoice = KernelChoice<Choice> && Choice::on_host;

inline namespace BATCHOL_DETAIL_BUILD {

/// How `Choice` carries out `Op` on scalars `T`. A specialization has three static functions, for
/// `Problem = Op::Problem<T>`, which is valid and not empty:
///
///     Verdict can_run(const Problem&, const Device&);            // about correctness, never speed
///     std::size_t scratch_bytes(const Problem&, const Device&);
///     void launch(const Problem&, const Device&, std::span<std::byte> scratch);
template <class Op, class Choice, class T>
struct Kernel {};

}  // namespace BATCHOL_DETAIL_BUILD

namespace detail {

template <class K, class Problem>
concept HasCanRun = requires(const Problem& problem, const Device& device) {
  { K::can_run(problem, device) } -> std::same_as<Verdict>;
};

template <class K, class Problem>
concept HasScratchBytes = requires(const Problem& problem, const Device& device) {
  { K::scratch_bytes(problem, device) } -> std::convertible_to<std::size_t>;
};

template <class K, class Problem>
concept HasLaunch = requires(const Problem& problem, const Device& device, std::span<std::byte> scratch) {
  K::launch(problem, device, scratch);
};

}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

/// `Choice` has a complete `Kernel` for the operation and the scalar.
template <class Choice, class Op, class T>
concept KernelFor =
    KernelChoice<Choice> && detail::HasCanRun<Kernel<Op, Choice, T>, typename Op::template Problem<T>> &&
    detail::HasScratchBytes<Kernel<Op, Choice, T>, typename Op::template Problem<T>> &&
    detail::HasLaunch<Kernel<Op, Choice, T>, typename Op::template Problem<T>>;

}  // namespace BATCHOL_DETAIL_BUILD

namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// `KernelFor`, with one line for the part that is missing in place of a page of failed constraints.
template <class Choice, class Op, class T>
consteval bool check_policy() {
  static_assert(HasName<Choice>, "a kernel choice needs 'static constexpr std::string_view name'");
  static_assert(HasFields<Choice>, "a kernel choice needs 'fields', a static constexpr array of std::string_view");
  static_assert(HasValues<Choice>, "a kernel choice needs 'values', a static constexpr array of int");
  if constexpr (HasName<Choice> && HasFields<Choice> && HasValues<Choice>) {
    using K = Kernel<Op, Choice, T>;
    using Problem = typename Op::template Problem<T>;
    static_assert(KernelChoice<Choice>, "a kernel choice needs as many 'values' as 'fields'");
    static_assert(HasCanRun<K, Problem>, "Kernel<Op, Choice, T> needs 'static Verdict can_run(problem, device)'");
    static_assert(HasScratchBytes<K, Problem>,
                  "Kernel<Op, Choice, T> needs 'static size_t scratch_bytes(problem, device)'");
    static_assert(HasLaunch<K, Problem>, "Kernel<Op, Choice, T> needs 'static void launch(problem, device, scratch)'");
  }
  return KernelFor<Choice, Op, T>;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
