// Decides which candidate runs a problem. Running, sizing and explaining all come here.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <batchol/core/device.hpp>
#include <batchol/core/error.hpp>
#include <batchol/select/context.hpp>
#include <batchol/select/explanation.hpp>
#include <batchol/select/kernel.hpp>
#include <batchol/select/keys.hpp>
#include <batchol/select/pin.hpp>
#include <batchol/select/table_set.hpp>

namespace batchol::detail {

/// A `Kernel` without its type.
template <class Problem>
struct Candidate {
  Verdict (*can_run)(const Problem&, const Context&);
  std::size_t (*scratch_bytes)(const Problem&, const Context&);
  void (*launch)(const Problem&, const Context&, std::span<std::byte>);
};

/// What a call can choose from: one candidate for a static policy, all of them otherwise.
template <class Problem>
struct Registry {
  OperationTraits traits;
  /// In the order of `traits.spellings`; at most 64.
  std::span<const Candidate<Problem>> candidates;
  TableSet tables;
};

/// What a call asks of selection, besides its problem.
struct Preferences {
  Cell cell;
  Pin pin;
  bool static_policy;
  /// The scratch that the workspace preference allows. A pin may exceed it.
  std::size_t preferred_bytes;
  /// The scratch that the caller lent, if any. Nothing may exceed it.
  std::optional<std::size_t> lent_bytes;
};

/// Making one decides, or throws `std::invalid_argument`. Only errors and `explain` allocate.
template <class Problem>
class Decision {
 public:
  Decision(const Registry<Problem>& registry, const Problem& problem, const Context& context, const Preferences& asked)
      : registry_(registry),
        problem_(problem),
        context_(context),
        asked_(asked),
        match_(registry.tables.find(context.arch, asked.cell)) {
    if (match_.row != nullptr) look_further();
    std::optional<Option> leanest;
    in_order([&](std::size_t index, std::optional<double> microseconds) {
      if (!is_eligible(index)) return false;
      const Option option{index, scratch_of(index), microseconds.has_value()};
      if (!leanest || option.scratch_bytes < leanest->scratch_bytes) leanest = option;
      return option.scratch_bytes <= allowed_bytes();
    });
    if (!leanest) reject_unrunnable();
    if (asked.lent_bytes && leanest->scratch_bytes > *asked.lent_bytes) {
      reject(operation(), "scratch has ", *asked.lent_bytes, " bytes; expected at least ", leanest->scratch_bytes,
             " for choice \"", spelling_of(leanest->index), "\" (see ", operation(), "_workspace_size)");
    }
    chosen_ = *leanest;
  }

  [[nodiscard]] std::string_view choice() const { return spelling_of(chosen_.index); }
  [[nodiscard]] std::size_t scratch_bytes() const { return chosen_.scratch_bytes; }

  void launch(std::span<std::byte> scratch) const {
    trace();
    if (borrowed() && asked_.pin.admits_all()) warn_of_borrowing(context_.arch, match_.arch());
    registry_.candidates[chosen_.index].launch(problem_, context_, scratch);
  }

  /// Prints the decision if `BATCHOL_TRACE` asks for that.
  void trace() const {
    if (switched_on("BATCHOL_TRACE")) std::fprintf(stderr, "batchol::%s\n", outline().summary().c_str());
  }

  /// Without the candidates, which a trace does not print.
  [[nodiscard, gnu::cold]] Explanation outline() const {
    return {.problem = concat(operation(), " ", registry_.traits.scalar, ", ", cell_text(asked_.cell)),
            .choice = choice(),
            .reason = reason(),
            .scratch_bytes = chosen_.scratch_bytes,
            .candidates = {}};
  }

  [[nodiscard]] Explanation explain() const {
    Explanation explanation = outline();
    in_order([&](std::size_t index, std::optional<double> microseconds) {
      explanation.candidates.push_back({spelling_of(index), microseconds, obstacle(index)});
      return false;
    });
    return explanation;
  }

 private:
  struct Option {
    std::size_t index = 0;
    std::size_t scratch_bytes = 0;
    /// Whether the table's row has it.
    bool ranked = false;
  };

  /// The row's best choice that the call may take, as a set of one; or the empty set.
  [[nodiscard]] CandidateSet leader_of(const TableSet::Match& match) const {
    for (const Table::Entry& entry : match.entries()) {
      const std::size_t index = match.source->candidates[entry.choice];
      if (index < size() && is_eligible(index) && scratch_of(index) <= allowed_bytes()) return CandidateSet{1} << index;
    }
    return 0;
  }

  /// A kernel may have no time in the nearest row because it cannot run that row's shape. It takes over if it leads the
  /// nearest row that has times for both it and the present leader.
  void look_further() {
    CandidateSet untimed = match_.source->ever_timed & ~match_.timed();
    for (std::size_t index = 0; index < size(); ++index) {
      if ((untimed >> index & 1) != 0 && !is_eligible(index)) untimed ^= CandidateSet{1} << index;
    }
    for (CandidateSet leader = untimed != 0 ? leader_of(match_) : 0; untimed != 0;) {
      const TableSet::Match further = match_.nearest_with(asked_.cell, {.all = leader, .any = untimed});
      if (further.row == nullptr) return;
      if (const CandidateSet rival = leader_of(further); (rival & untimed) != 0) {
        match_ = further;
        leader = rival;
      }
      untimed &= ~further.timed();
    }
  }

  /// Visits each candidate once, until `visit` returns true: the table's row, the last resort, then the rest.
  template <std::predicate<std::size_t, std::optional<double>> Visit>
  void in_order(Visit visit) const {
    CandidateSet seen = 0;
    const auto offer = [&](std::size_t index, std::optional<double> microseconds = std::nullopt) {
      const bool fresh = (seen >> index & 1) == 0;
      seen |= CandidateSet{1} << index;
      return fresh && visit(index, microseconds);
    };
    for (const Table::Entry& entry : match_.entries()) {
      const std::size_t index = match_.source->candidates[entry.choice];
      if (index < size() && offer(index, entry.microseconds)) return;
    }
    for (const std::string_view family : registry_.traits.last_resort) {
      for (std::size_t index = 0; index < size(); ++index) {
        if (family_of(spelling_of(index)) == family && offer(index)) return;
      }
    }
    for (std::size_t index = 0; index < size(); ++index) {
      if (offer(index)) return;
    }
  }

  [[nodiscard]] std::size_t size() const { return registry_.candidates.size(); }
  [[nodiscard]] std::string_view operation() const { return registry_.traits.operation; }
  [[nodiscard]] std::string_view spelling_of(std::size_t index) const { return registry_.traits.spellings[index]; }
  [[nodiscard]] std::string cell_text(const Cell& cell) const { return describe(registry_.traits.keys, cell); }
  [[nodiscard]] bool borrowed() const { return match_.row != nullptr && match_.arch() != context_.arch; }
  [[nodiscard]] Verdict can_run(std::size_t index) const {
    return registry_.candidates[index].can_run(problem_, context_);
  }
  [[nodiscard]] bool is_eligible(std::size_t index) const {
    return asked_.pin.admits(spelling_of(index)) && can_run(index);
  }
  [[nodiscard]] std::size_t scratch_of(std::size_t index) const {
    return registry_.candidates[index].scratch_bytes(problem_, context_);
  }
  [[nodiscard]] std::size_t allowed_bytes() const {
    return std::min(asked_.preferred_bytes, asked_.lent_bytes.value_or(asked_.preferred_bytes));
  }

  [[nodiscard]] std::string obstacle(std::size_t index) const {
    if (const Verdict verdict = can_run(index); !verdict) return verdict.reason();
    if (!asked_.pin.admits(spelling_of(index))) return "the pin rules it out";
    if (const std::size_t bytes = scratch_of(index); index != chosen_.index && bytes > allowed_bytes()) {
      return concat("it needs ", bytes, " bytes of scratch, and ", allowed_bytes(), " are allowed");
    }
    return {};
  }

  [[nodiscard]] std::string reason() const {
    if (asked_.static_policy) return "static policy";
    std::string text;
    const Pin& pin = asked_.pin;
    if (!pin.admits_all()) {
      text = concat("pinned by ", pin.origin(), " \"", pin.text(), "\"");
      int admitted = 0;
      for (const std::string_view spelling : registry_.traits.spellings) admitted += pin.admits(spelling) ? 1 : 0;
      if (admitted == 1) return text;
      text += ", then ";
    }
    if (!chosen_.ranked) return text + "last resort";
    return concat(text, borrowed() ? "borrowed from " : "", match_.source->file, ", row ", cell_text(match_.row->cell));
  }

  [[noreturn]] void reject_unrunnable() const {
    const Pin& pin = asked_.pin;
    std::string runnable;
    std::string why;
    for (std::size_t index = 0; index < size(); ++index) {
      const Verdict verdict = can_run(index);
      if (verdict) append_listed(runnable, spelling_of(index));
      if (!verdict && why.empty() && pin.admits(spelling_of(index))) why = verdict.reason();
    }
    const std::string problem = concat(registry_.traits.scalar, ", ", cell_text(asked_.cell));
    if (asked_.static_policy) {
      reject(operation(), "the static policy \"", spelling_of(0), "\" cannot run ", problem, " (", why,
             "); without a policy, one that can is chosen");
    }
    if (pin.admits_all()) reject(operation(), "no choice can run ", problem, " (", why, ")");
    reject(operation(), pin.origin(), " \"", pin.text(), "\" ", why.empty() ? "is unknown, so it " : "", "cannot run ",
           problem, why.empty() ? "" : concat(" (", why, ")"), "; these can: ", runnable.empty() ? "none" : runnable);
  }

  const Registry<Problem>& registry_;
  const Problem& problem_;
  Context context_;
  Preferences asked_;
  TableSet::Match match_;
  Option chosen_;
};

}  // namespace batchol::detail
