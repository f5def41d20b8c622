// A decision and its reasons, as `<op>_explain` reports them.
#pragma once

#include <cstddef>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <batchol/base/text.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// Which kernel a call would run, and why.
struct Explanation {
  /// One candidate's standing.
  struct Candidate {
    std::string_view choice;
    /// Its time in the table's row, if it has one.
    std::optional<double> microseconds;
    /// Why it cannot be taken; empty if it can.
    std::string obstacle;
  };

  /// The call: `potrf f32, uplo = lower, n = 48, batch = 100`.
  std::string problem;
  /// The chosen kernel's spelling; `none` for an empty batch.
  std::string_view choice;
  /// What decided: the pin, the table and its row, or the last resort.
  std::string reason;
  std::size_t scratch_bytes = 0;
  /// In the order in which they are tried.
  std::vector<Candidate> candidates;

  /// One line, as `BATCHOL_TRACE` prints it.
  [[nodiscard]] std::string summary() const { return detail::concat(problem, ": ", choice, " (", reason, ")"); }

  /// The summary, the scratch, and a line for each candidate.
  [[nodiscard]] std::string text() const {
    std::string lines = detail::concat(summary(), "\n  scratch: ", scratch_bytes, " bytes\n");
    for (const Candidate& candidate : candidates) {
      lines += detail::concat(candidate.choice == choice ? "* " : "  ", candidate.choice);
      if (candidate.microseconds) lines += detail::concat(", ", *candidate.microseconds, " us in the table");
      lines += candidate.obstacle.empty() ? "\n" : detail::concat(" (", candidate.obstacle, ")\n");
    }
    return lines;
  }

  friend std::ostream& operator<<(std::ostream& out, const Explanation& explanation) {
    return out << explanation.text();
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
