// A tuning table: measured times for one operation, scalar and architecture.
//
// A program's first call reads one, often in code that is not optimised. So it is a few flat arrays, and the loops
// over them use plain pointers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <batchol/select/keys.hpp>

namespace batchol::detail {

/// Where and on what code some rows were measured.
struct Provenance {
  std::string gpu;
  /// The GPU's shared memory for one block, so that a decision can be explained without the GPU.
  std::size_t shared_bytes = 0;
  std::string toolkit;
  /// A hash of the kernel sources that were timed.
  std::string sources;

  bool operator==(const Provenance&) const = default;
};

struct Table {
  struct Entry {
    /// An index of `choices`.
    std::size_t choice;
    double microseconds;
  };

  struct Row {
    Cell cell;
    /// An index of `provenances`.
    std::size_t provenance;
    /// Its `entries`, best first.
    std::size_t first, count;
    /// Where it stands in the table's text.
    int line;
  };

  std::string operation;
  std::string scalar;
  int arch = 0;
  std::vector<std::string> choices;
  std::vector<Provenance> provenances;
  /// In the order of their cells.
  std::vector<Row> rows;
  std::vector<Entry> entries;
};

/// The 90 of `sm_90`, or 0 if the text is not of that form.
inline int parse_arch(std::string_view text) {
  return text.starts_with("sm_") ? std::max(parse_number<int>(text.substr(3)).value_or(0), 0) : 0;
}

/// Puts timings that come in candidate order best first. Times within 3% tie, and the earlier candidate wins.
template <class Timing>
  requires requires(Timing timing) { timing.microseconds; }
void rank(Timing* first, Timing* last) {
  for (; first != last; ++first) {
    double best = first->microseconds;
    for (const Timing* other = first; other != last; ++other)
      best = other->microseconds < best ? other->microseconds : best;
    Timing* winner = first;
    while (winner->microseconds > 1.03 * best) ++winner;
    const Timing moved = *winner;
    for (; winner != first; --winner) *winner = winner[-1];
    *first = moved;
  }
}

}  // namespace batchol::detail
