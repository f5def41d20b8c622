// One call of an operation: choose, then launch, size or explain.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <batchol/base/build.hpp>
#include <batchol/checks/checks.hpp>
#include <batchol/core/options.hpp>
#include <batchol/runtime/current_device.hpp>
#include <batchol/runtime/stream_memory.hpp>
#include <batchol/select/decision.hpp>
#include <batchol/select/environment.hpp>
#include <batchol/select/explanation.hpp>
#include <batchol/select/registry.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// `Policy` is `Automatic` or a choice.
template <Operation Op, Datum T, class Policy>
class Call {
 public:
  using Problem = ProblemOf<Op, T>;

  /// With `as_for_count`, the table is read as for that many items, so that the true count cannot change the kernel.
  Call(const Request<Op, T>& request, const Options& options, std::optional<std::int64_t> as_for_count = std::nullopt)
      : request_(request),
        stream_(options.stream),
        lent_(static_cast<std::byte*>(options.scratch.data())),
        asked_{{}, pin_of(options), !automatic, 0, options.scratch.bytes()},
        pinned_(as_for_count || !automatic || !(asked_.pin.admits_all() || asked_.pin.is_native())) {
    if constexpr (!automatic) {
      if (const std::string_view policy = registry().traits.spellings[0]; !asked_.pin.admits(policy)) {
        reject(Op::name, "choice is \"", asked_.pin.text(), "\"; expected none, or the static policy \"", policy, "\"");
      }
    }
    if (!pinned_) Rewrite<Problem>::apply(request_.problem);
    asked_.cell = Op::cell(request_.problem);
    if (as_for_count) asked_.cell[index_of(Op::keys, Role::count)] = *as_for_count;
    prefer_within(preferred_bytes(options.workspace));
  }

  /// Takes more scratch than that only if no choice can do with less.
  void prefer_within(std::size_t bytes) {
    asked_.preferred_bytes = bytes;
    request_.problem.scratch_budget = std::min(bytes, asked_.lent_bytes.value_or(bytes));
  }

  /// Decides for that GPU, in place of the current one. It need not be present unless the call is run.
  void choose_for(const Device& device) { device_ = device; }

  void run() const {
    Checks(Op::name).memory(request_.operands, lent_, asked_.lent_bytes.value_or(0));
    if (is_empty()) return clear_results();
    const Decision<Problem> decision = decide();
    const std::size_t bytes = decision.scratch_bytes();
    if (bytes == 0) return decision.launch({});
    if (asked_.lent_bytes) {
      Checks(Op::name).pointer("scratch", lent_, 1);
      return decision.launch({lent_, bytes});
    }
    if constexpr (HostChoice<Policy>) {
      std::vector<std::byte> scratch(bytes);
      decision.launch(scratch);
    } else {
      const StreamMemory scratch(bytes, device().ordinal, stream_);
      if (scratch.failed() && within(bytes / 2).scratch_bytes() < bytes) return within(bytes / 2).run();
      decision.launch({scratch.data(), bytes});
    }
  }

  [[nodiscard]] std::size_t scratch_bytes() const { return is_empty() ? 0 : decide().scratch_bytes(); }

  [[nodiscard]] Explanation explain() const {
    if (is_empty()) {
      return {.problem = concat(Op::name, " ", datum_name<T>(), ", ", describe(Op::keys, asked_.cell)),
              .choice = "none",
              .reason = "the batch is empty",
              .candidates = {}};
    }
    return decide().explain();
  }

  /// For a problem that is not empty. The decision refers to this call.
  [[nodiscard]] Decision<Problem> decide() const {
    return {registry(), request_.problem, Context(device(), pinned_, asked_.pin.is_native()), asked_};
  }

 private:
  static constexpr bool automatic = std::same_as<Policy, Automatic>;

  static const Registry<Problem>& registry() {
    if constexpr (automatic) {
      return automatic_registry<Op, T>();
    } else if constexpr (check_policy<Policy, Op, T>()) {
      return static_registry<Op, T, Policy>();
    } else {
      __builtin_unreachable();  // `check_policy` has stopped the compilation
    }
  }

  /// A static policy leaves the environment no say.
  static Pin pin_of(const Options& options) {
    const Pin given(options.choice, "choice");
    if (!given.text().empty() || !automatic) return given;
    const StaticText& variable = pin_variable<TunedAs<Op>::type::name>;
    return {environment(variable.c_str()), variable.view()};
  }

  [[nodiscard]] std::size_t preferred_bytes(Workspace workspace) const {
    if (workspace == Workspace::min) return 0;
    if (workspace == Workspace::max) return std::numeric_limits<std::size_t>::max();
    return std::max(standard_workspace_bytes, Op::item_scratch_bytes(request_.problem));
  }

  [[nodiscard]] Device device() const {
    if constexpr (HostChoice<Policy>) {
      return {};
    } else {
      return device_ ? *device_ : current_device();
    }
  }

  /// An empty batch runs nothing, but a misspelt pin should not wait for a full one to be noticed.
  [[nodiscard]] bool is_empty() const {
    if (!Op::is_empty(request_.problem)) return false;
    std::string known;
    for (const std::string_view choice : registry().traits.spellings) {
      if (asked_.pin.admits(choice)) return true;
      append_listed(known, choice);
    }
    reject(Op::name, asked_.pin.origin(), " \"", asked_.pin.text(), "\" is unknown; expected one of: ", known);
  }

  void clear_results() const {
    for (const Operand& operand : request_.operands) {
      if (!operand.written || !operand.bytes) continue;
      void* const array = const_cast<void*>(operand.address);
      if constexpr (HostChoice<Policy>) {
        std::memset(array, 0, operand.bytes->span());
      } else {
        clear_async(array, operand.bytes->span(), stream_);
      }
    }
  }

  [[nodiscard]] Call within(std::size_t bytes) const {
    Call leaner = *this;
    leaner.prefer_within(bytes);
    return leaner;
  }

  Request<Op, T> request_;
  cudaStream_t stream_;
  std::byte* lent_;
  Preferences asked_;
  bool pinned_;
  std::optional<Device> device_;
};

template <class Policy, Operation Op, Datum T>
Call<Op, T, Policy> make_call(const Request<Op, T>& request, const Options& options) {
  return {request, options};
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
