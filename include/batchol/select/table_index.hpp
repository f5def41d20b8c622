// A table arranged so that a look-up is quick and allocates nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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
    /// The weighted logarithm of each log key.
    std::array<float, max_keys> position;
    /// Best first, without the choices that this build lacks.
    std::vector<Entry> ranking;
  };

  /// `spellings` are the candidates that `Entry::candidate` indexes.
  TableIndex(const Table& table, std::string file, Keys keys, std::span<const std::string_view> spellings)
      : file_(std::move(file)),
        arch_(table.arch),
        shared_bytes_(table.shared_bytes),
        keys_(keys),
        first_log_(static_cast<std::size_t>(std::ranges::count_if(keys, &Key::exact))) {
    for (const auto& [cell, ranking] : table.rows) {
      Row& row = rows_.emplace_back(Row{cell, position_of(cell), {}});
      for (const Timing& timing : ranking) {
        const auto candidate =
            static_cast<std::size_t>(std::ranges::find(spellings, timing.choice) - spellings.begin());
        if (candidate < spellings.size()) row.ranking.push_back({candidate, timing.microseconds});
      }
    }
  }

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] int arch() const { return arch_; }
  [[nodiscard]] std::size_t shared_bytes() const { return shared_bytes_; }

  /// The nearest row whose exact keys match, the larger of two that are as near; null if none matches.
  [[nodiscard]] const Row* nearest(const Cell& cell) const {
    const auto position = position_of(cell);
    const Row* best = nullptr;
    float least = std::numeric_limits<float>::infinity();

    // Rows are sorted by their keys, so a walk outwards may stop once the first log key alone is too far.
    const auto visit = [&](const Row& row) {
      for (std::size_t k = 0; k < first_log_; ++k) {
        if (row.cell[k] != cell[k]) return false;
      }
      if (std::abs(row.position[first_log_] - position[first_log_]) > least) return false;
      float distance = 0;
      for (std::size_t k = first_log_; k < keys_.size(); ++k) distance += std::abs(row.position[k] - position[k]);
      if (distance < least || (distance == least && &row > best)) {
        least = distance;
        best = &row;
      }
      return true;
    };
    const auto middle = std::ranges::lower_bound(rows_, cell, {}, &Row::cell);
    const std::ptrdiff_t start = middle - rows_.begin();
    bool rising = true;
    bool falling = true;
    for (std::ptrdiff_t step = 0; rising || falling; ++step) {
      rising = rising && start + step < std::ssize(rows_) && visit(middle[step]);
      falling = falling && start - step > 0 && visit(middle[-step - 1]);
    }
    return best;
  }

 private:
  [[nodiscard]] std::array<float, max_keys> position_of(const Cell& cell) const {
    std::array<float, max_keys> position{};
    for (std::size_t k = first_log_; k < keys_.size(); ++k) {
      position[k] = static_cast<float>(keys_[k].weight) * std::log2(static_cast<float>(cell[k]));
    }
    return position;
  }

  std::string file_;
  int arch_;
  std::size_t shared_bytes_;
  Keys keys_;
  std::size_t first_log_;
  std::vector<Row> rows_;
};

}  // namespace batchol::detail
