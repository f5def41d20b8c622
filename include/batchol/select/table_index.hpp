// A table arranged so that a look-up is quick and allocates nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <batchol/core/lazy.hpp>
#include <batchol/select/keys.hpp>
#include <batchol/select/table.hpp>

namespace batchol::detail {

class TableIndex {
 public:
  struct Entry {
    std::size_t candidate;
    double microseconds;
  };

  struct Row {
    Cell cell;
    /// Best first, without the choices that this build lacks.
    std::vector<Entry> ranking;
  };

  /// `spellings` are the candidates that `Entry::candidate` indexes.
  template <Lazy = lazily>
  TableIndex(const Table& table, std::string file, Keys keys, std::span<const std::string_view> spellings)
      : file_(std::move(file)), arch_(table.arch), shared_bytes_(table.shared_bytes), keys_(keys) {
    for (const auto& [cell, ranking] : table.rows) {
      add_to_tree(cell);
      Row& row = rows_.emplace_back(Row{cell, {}});
      for (const Timing& timing : ranking) {
        const std::size_t candidate = index_in(spellings, timing.choice);
        if (candidate < spellings.size()) row.ranking.push_back({candidate, timing.microseconds});
      }
    }
  }

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] int arch() const { return arch_; }
  [[nodiscard]] std::size_t shared_bytes() const { return shared_bytes_; }

  /// The nearest row whose exact keys match, the larger of two that are as near; null if none matches.
  [[nodiscard]] const Row* nearest(const Cell& cell) const {
    Search search;
    for (std::size_t k = 0; k < keys_.size(); ++k) search.position[k] = position_of(k, cell[k]);
    descend(search, 0, levels_[0], 0);
    return search.best;
  }

 private:
  /// The rows that agree in the keys up to one. It leads to nodes of the next key, or after the last key to its row.
  struct Node {
    float position;
    std::size_t first;
    std::size_t count;
  };

  struct Search {
    std::array<float, max_keys> position = {};
    float least = std::numeric_limits<float>::infinity();
    const Row* best = nullptr;
  };

  [[nodiscard]] float position_of(std::size_t k, std::int64_t value) const {
    const auto x = static_cast<float>(value);
    return keys_[k].exact() ? x : static_cast<float>(keys_[k].weight) * std::log2(x);
  }

  /// Cells come in order, each just before its row is added.
  template <Lazy = lazily>
  void add_to_tree(const Cell& cell) {
    std::size_t k = 0;
    while (!rows_.empty() && cell[k] == rows_.back().cell[k]) ++k;
    if (k > 0) ++levels_[k - 1].back().count;
    for (; k < keys_.size(); ++k) {
      levels_[k].push_back({position_of(k, cell[k]), k + 1 < keys_.size() ? levels_[k + 1].size() : rows_.size(), 1});
    }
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
      if (reach >= search.least || (keys_[k].exact() && node.position != wanted)) return;
      if (k + 1 < keys_.size()) {
        descend(search, k + 1, std::span(levels_[k + 1]).subspan(node.first, node.count), reach);
      } else {
        search.least = reach;
        search.best = &rows_[node.first];
      }
    }
  }

  std::string file_;
  int arch_;
  std::size_t shared_bytes_;
  Keys keys_;
  std::vector<Row> rows_;
  std::array<std::vector<Node>, max_keys> levels_;
};

}  // namespace batchol::detail
