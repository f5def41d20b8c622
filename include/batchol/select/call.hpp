// One call of an operation: choose, then launch, size or explain.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdio>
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

/// `Policy` is `Automatic` or a choice. The problem has been checked, except perhaps for its pointers.
template <Operation Op, Scalar T, class Policy>
class Call {
 public:
  using Problem = typename Op::template Problem<T>;

  /// `described` stands in for the current GPU, for explaining only.
  Call(const Problem& problem, const Options& options, const Device* described = nullptr)
      : problem_(problem), options_(options), pin_(find_pin(options)), device_(described) {
    problem_.scratch_budget = std::min(preferred_bytes(), options.scratch.bytes().value_or(preferred_bytes()));
  }

  void run() const {
    if (Op::is_empty(problem_)) return check_pin_is_known();
    const Decision decision = decide();
    if (switched_on("BATCHOL_TRACE")) std::fprintf(stderr, "batchol::%s\n", decision.explain().summary().c_str());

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

  [[nodiscard]] std::size_t scratch_bytes() const {
    if (!Op::is_empty(problem_)) return decide().scratch_bytes();
    check_pin_is_known();
    return 0;
  }

  [[nodiscard]] Explanation explain() const {
    if (!Op::is_empty(problem_)) return decide().explain();
    check_pin_is_known();
    return {.problem = concat(Op::name, " ", scalar_name<T>, ", ", describe(Op::keys, Op::cell(problem_))),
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

  static Pin find_pin(const Options& options) {
    const Pin given(options.choice, "choice");
    if constexpr (automatic) {
      if (given.text().empty()) return {environment(pin_variable<Op>.c_str()), pin_variable<Op>.view()};
    } else if (const std::string_view policy = menu().catalog.spellings[0]; !given.admits(policy)) {
      reject(Op::name, "choice is \"", given.text(), "\"; expected none, or the static policy \"", policy, "\"");
    }
    return given;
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
    return {menu(), problem_, device(),
            Request{Op::cell(problem_), pin_, !automatic, preferred_bytes(), options_.scratch.bytes()}};
  }

  Problem problem_;
  const Options& options_;
  Pin pin_;
  const Device* device_;
};

}  // namespace batchol::detail::inline BATCHOL_DETAIL_BUILD
