// Finds the nearest of a table's cells, quickly and with no allocation.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <batchol/base/lazy.hpp>
#include <batchol/select/keys.hpp>

namespace batchol::detail {

/// A set of an operation's candidates: a bit for each, by its place among them.
using CandidateSet = std::uint64_t;

class CellIndex {
 public:
  /// A cell is wanted if it has times for `all` of these candidates, and unless that set is empty, for `any` of those.
  struct Filter {
    CandidateSet all, any;

    [[nodiscard]] bool admits(CandidateSet timed) const {
      return (timed & all) == all && (any == 0 || (timed & any) != 0);
    }
  };

  struct Nearest {
    /// Counts the cells as they were added.
    std::size_t index = 0;
    /// The sum of weight x |log2(ratio)| over the log keys.
    float distance = std::numeric_limits<float>::infinity();

    explicit operator bool() const { return std::isfinite(distance); }
  };

  explicit CellIndex(Keys keys) : keys_(keys) {}

  /// Cells come in ascending order.
  template <Lazy = lazily>
  void add(const Cell& cell, CandidateSet timed = 0) {
    std::size_t k = 0;
    while (size_ > 0 && cell[k] == last_[k]) ++k;
    if (k > 0) ++levels_[k - 1].back().count;
    for (std::size_t shared = 0; shared < k; ++shared) levels_[shared].back().timed |= timed;
    for (; k < keys_.size(); ++k) {
      levels_[k].push_back({position_of(k, cell[k]), k + 1 < keys_.size() ? levels_[k + 1].size() : size_, 1, timed});
    }
    last_ = cell;
    ++size_;
  }

  /// The nearest wanted cell whose exact keys match, if any; the larger of two that are as near.
  [[nodiscard]] Nearest nearest(const Cell& cell, Filter filter = {}) const {
    Search search = {filter};
    for (std::size_t k = 0; k < keys_.size(); ++k) search.position[k] = position_of(k, cell[k]);
    descend(search, 0, levels_[0], 0);
    return search.best;
  }

 private:
  /// The cells that agree in the keys up to one. It leads to nodes of the next key, or after the last key to its cell.
  struct Node {
    float position;
    std::size_t first;
    std::size_t count;
    /// In any of its cells.
    CandidateSet timed;
  };

  struct Search {
    Filter filter;
    std::array<float, max_keys> position = {};
    Nearest best = {};
  };

  [[nodiscard]] float position_of(std::size_t k, std::int64_t value) const {
    const auto x = static_cast<float>(value);
    return keys_[k].exact() ? x : static_cast<float>(keys_[k].weight) * std::log2(x);
  }

  /// Tries the nodes of key `k`, nearest first, until that key alone takes them too far.
  void descend(Search& search, std::size_t k, std::span<const Node> nodes, float distance) const {
    const float wanted = search.position[k];
    auto above =
        std::partition_point(nodes.begin(), nodes.end(), [&](const Node& node) { return node.position < wanted; });
    auto below = above;
    while (below != nodes.begin() || above != nodes.end()) {
      const bool upwards =
          below == nodes.begin() || (above != nodes.end() && above->position - wanted <= wanted - below[-1].position);
      const Node& node = upwards ? *above++ : *--below;
      const float reach = distance + std::abs(node.position - wanted);
      if (reach >= search.best.distance || (keys_[k].exact() && node.position != wanted)) return;
      if (!search.filter.admits(node.timed)) continue;
      if (k + 1 < keys_.size()) {
        descend(search, k + 1, std::span(levels_[k + 1]).subspan(node.first, node.count), reach);
      } else {
        search.best = {node.first, reach};
      }
    }
  }

  Keys keys_;
  std::size_t size_ = 0;
  Cell last_ = {};
  std::array<std::vector<Node>, max_keys> levels_;
};

}  // namespace batchol::detail
