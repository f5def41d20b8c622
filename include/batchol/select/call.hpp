// One call of an operation: choose, then launch, size or explain.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <limits>
#include <string>
#include <vector>

#include <batchol/core/build.hpp>
#include <batchol/core/checks.hpp>
#include <batchol/core/options.hpp>
#include <batchol/runtime/current_device.hpp>
#include <batchol/runtime/stream_memory.hpp>
#include <batchol/select/decision.hpp>
#include <batchol/select/environment.hpp>
#include <batchol/select/explanation.hpp>
#include <batchol/select/menu.hpp>

namespace batchol::detail::inline BATCHOL_DETAIL_BUILD {

/// A static policy leaves the environment no say.
template <Operation Op, class Policy>
Pin pin_of(const Options& options) {
  const Pin given(options.choice, "choice");
  if (!given.text().empty() || !std::same_as<Policy, Automatic>) return given;
  return {environment(pin_variable<Op>.c_str()), pin_variable<Op>.view()};
}

template <class Policy>
constexpr bool names_a_choice(const Pin& pin) {
  return !std::same_as<Policy, Automatic> || !(pin.admits_all() || pin.is_native());
}

/// Sets `count` values to zero, in the memory that `Policy` works on. Items of order 0 need no other work.
template <class Policy>
void clear(int* values, std::int64_t count, cudaStream_t stream) {
  if constexpr (HostChoice<Policy>) {
    std::fill_n(values, count, 0);
  } else if (count > 0) {
    clear_async(values, sizeof(int) * count, stream);
  }
}

/// `Policy` is `Automatic` or a choice. The problem has been checked, except perhaps for its pointers.
template <Operation Op, Scalar T, class Policy>
class Call {
 public:
  using Problem = typename Op::template Problem<T>;

  /// `device` is the current GPU if that is known.
  Call(const Problem& problem, const Options& options, const Device* device = nullptr)
      : problem_(problem),
        options_(options),
        pin_(pin_of<Op, Policy>(options)),
        cell_(Op::cell(problem)),
        device_(device) {
    if constexpr (!automatic) {
      if (const std::string_view policy = menu().catalog.spellings[0]; !pin_.admits(policy)) {
        reject(Op::name, "choice is \"", pin_.text(), "\"; expected none, or the static policy \"", policy, "\"");
      }
    }
    if constexpr (requires { problem_.pinned; }) problem_.pinned = names_a_choice<Policy>(pin_);
    problem_.scratch_budget = std::min(preferred_bytes(), options.scratch.bytes().value_or(preferred_bytes()));
  }

  /// Has the table read as for a batch of `count`, its last key, so that the true count cannot change the kernel.
  void choose_as_for(std::int64_t count) {
    cell_[Op::keys.size() - 1] = count;
    if constexpr (requires { problem_.pinned; }) problem_.pinned = true;
  }

  /// Checks the memory behind the call's arguments, and runs.
  void run_on(std::initializer_list<Operand> operands) const {
    Checks(Op::name).memory(operands, options_.scratch);
    run();
  }

  void run() const {
    run_unless([](std::string_view /*choice*/) { return false; });
  }

  /// Decides, and launches unless `stands_in(spelling)` has done so in its own way.
  template <std::predicate<std::string_view> StandIn>
  void run_unless(StandIn stands_in) const {
    if (Op::is_empty(problem_)) return check_pin_is_known();
    const Decision decision = decide();
    if (switched_on("BATCHOL_TRACE")) std::fprintf(stderr, "batchol::%s\n", decision.outline().summary().c_str());
    if (stands_in(decision.choice())) return;

    const std::size_t bytes = decision.scratch_bytes();
    if (bytes == 0) return decision.launch({});
    if (options_.scratch.bytes()) {
      Checks(Op::name).pointer("scratch", options_.scratch.data(), 1);
      return decision.launch({static_cast<std::byte*>(options_.scratch.data()), bytes});
    }
    if constexpr (HostChoice<Policy>) {
      std::vector<std::byte> scratch(bytes);
      decision.launch(scratch);
    } else {
      const StreamMemory scratch(bytes, device().ordinal, options_.stream);
      decision.launch({scratch.data(), bytes});
    }
  }

  /// The spelling of what `run` would launch, for a problem that is not empty.
  [[nodiscard]] std::string_view choice() const { return decide().choice(); }

  [[nodiscard]] std::size_t scratch_bytes() const {
    if (!Op::is_empty(problem_)) return decide().scratch_bytes();
    check_pin_is_known();
    return 0;
  }

  /// As on another GPU, which need not be present.
  [[nodiscard]] Explanation explain(const Device& described) const {
    Call elsewhere = *this;
    elsewhere.device_ = &described;
    return elsewhere.explain();
  }

  [[nodiscard]] Explanation explain() const {
    if (!Op::is_empty(problem_)) return decide().explain();
    check_pin_is_known();
    return {.problem = concat(Op::name, " ", scalar_of<Op, T>(), ", ", describe(Op::keys, cell_)),
            .choice = "none",
            .reason = "the batch is empty",
            .candidates = {}};
  }

 private:
  static constexpr bool automatic = std::same_as<Policy, Automatic>;

  static const Menu<Problem>& menu() {
    if constexpr (automatic) {
      return automatic_menu<Op, T>();
    } else if constexpr (check_policy<Policy, Op, T>()) {
      return static_menu<Op, T, Policy>();
    } else {
      __builtin_unreachable();  // `check_policy` has stopped the compilation
    }
  }

  /// An empty batch runs nothing, but a misspelt pin should not wait for a full one to be noticed.
  void check_pin_is_known() const {
    std::string known;
    for (const std::string_view choice : menu().catalog.spellings) {
      if (pin_.admits(choice)) return;
      append_listed(known, choice);
    }
    reject(Op::name, pin_.origin(), " \"", pin_.text(), "\" is unknown; expected one of: ", known);
  }

  [[nodiscard]] std::size_t preferred_bytes() const {
    if (options_.workspace == Workspace::min) return 0;
    if (options_.workspace == Workspace::max) return std::numeric_limits<std::size_t>::max();
    return std::max(standard_workspace_bytes, Op::item_scratch_bytes(problem_));
  }

  [[nodiscard]] const Device& device() const {
    if constexpr (HostChoice<Policy>) {
      static constexpr Device none;
      return none;
    } else {
      return device_ != nullptr ? *device_ : current_device();
    }
  }

  [[nodiscard]] Decision<Problem> decide() const {
    return {menu(), problem_, device(), Request{cell_, pin_, !automatic, preferred_bytes(), options_.scratch.bytes()}};
  }

  Problem problem_;
  Options options_;
  Pin pin_;
  Cell cell_;
  const Device* device_;
};

}  // namespace batchol::detail::inline BATCHOL_DETAIL_BUILD
