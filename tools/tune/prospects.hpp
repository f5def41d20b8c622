// Which choices are worth timing in a cell, by the rows around it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include <batchol/select/families.hpp>
#include <batchol/select/pin.hpp>

#include "tune/sheet.hpp"

namespace batchol::tools {

class Prospects {
 public:
  /// With no rows to go by, every choice is worth it.
  Prospects() = default;

  /// For a cell that is timed again: the choices of its `own` row.
  explicit Prospects(const Ranking& own) : own_(&own) {}

  /// Only rows that were measured alike count.
  Prospects(const Cell& cell, detail::Keys keys, const Sheet& table, const Provenance& provenance) {
    const std::size_t order = index_of(keys, detail::Role::order);
    const std::size_t count = index_of(keys, detail::Role::count);
    std::array<Sides, 2> lines = {};
    Cell smaller_cell = {};
    for (const auto& [other, row] : table.rows) {
      Cell on_plane = other;
      on_plane[order] = cell[order];
      on_plane[count] = cell[count];
      if (on_plane != cell || row.provenance != provenance) continue;

      // Rows come in ascending order.
      if (other[count] == cell[count]) lines[0].see(row.ranking, other[order] < cell[order]);
      if (other[order] == cell[order]) lines[1].see(row.ranking, other[count] < cell[count]);
      const bool has_more_items = other[count] >= cell[count] && other[count] <= 8 * cell[count];
      if (has_more_items && other[order] >= large_order && other[order] < cell[order] &&
          other[order] > smaller_cell[order]) {
        smaller_cell = other;
        smaller_ = &row.ranking;
      }
    }
    sides_ = lines[lines[0].below != nullptr && lines[0].above != nullptr ? 0 : 1];
  }

  [[nodiscard]] bool has_hope(std::string_view choice) const {
    if (own_ != nullptr) return std::ranges::count(*own_, choice, &Timing::choice) > 0;
    if (sides_.below != nullptr && sides_.above != nullptr)
      return is_near(choice, *sides_.below) || is_near(choice, *sides_.above);
    // One that is four times behind on large matrices does not catch up on larger ones, where it may take seconds. The
    // vendor might, since it changes its method.
    if (smaller_ == nullptr || choice == Vendor::name) return true;
    const auto timing = std::ranges::find(*smaller_, choice, &Timing::choice);
    return timing != smaller_->end() && timing->microseconds <= std::max(1000.0, 4 * smaller_->front().microseconds);
  }

 private:
  static constexpr std::int64_t large_order = 256;

  /// The nearest rows on both sides of the cell, along one key.
  struct Sides {
    const Ranking* below = nullptr;
    const Ranking* above = nullptr;

    void see(const Ranking& ranking, bool is_below) {
      if (is_below) below = &ranking;
      if (!is_below && above == nullptr) above = &ranking;
    }
  };

  /// A family's best is what a pin, or a lack of scratch, leads to. So it is kept for longer.
  static bool is_near(std::string_view choice, const Ranking& ranking) {
    const auto timing = std::ranges::find(ranking, choice, &Timing::choice);
    if (timing == ranking.end()) return false;
    const bool leads_family = std::ranges::none_of(ranking.begin(), timing, [&](const Timing& other) {
      return detail::family_of(other.choice) == detail::family_of(choice);
    });
    return timing->microseconds <= (leads_family ? 4 : 1.6) * ranking.front().microseconds;
  }

  const Ranking* own_ = nullptr;
  Sides sides_;
  /// The row of the next smaller order, if that is a large one, with as many items or somewhat more.
  const Ranking* smaller_ = nullptr;
};

}  // namespace batchol::tools
