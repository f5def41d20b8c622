// What the tuner needs to know about one operation on one scalar.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <batchol/core/device.hpp>
#include <batchol/select/explanation.hpp>
#include <batchol/select/table_set.hpp>

#include "tune/sheet.hpp"

namespace batchol::tools {

/// One timed call.
struct Run {
  double microseconds = 0;
  /// The call held up the host, as it does when it loads code, so its time says little about the next one.
  bool stalled = false;
};

class Subject {
 public:
  virtual ~Subject() = default;

  [[nodiscard]] virtual const detail::OperationTraits& traits() const = 0;
  [[nodiscard]] virtual std::span<const char* const> shipped_tables() const = 0;
  /// A hash of the kernel sources that this program was built from.
  [[nodiscard]] virtual std::string sources() const = 0;

  /// The cells of a full tune.
  [[nodiscard]] virtual std::vector<Cell> grid() const = 0;
  /// Whether a cell is no larger than the grid's may be.
  [[nodiscard]] virtual bool within_grid_size(const Cell& cell) const = 0;
  /// Roughly the seconds that tuning a cell takes, for estimating the time left.
  [[nodiscard]] virtual double effort(const Cell& cell) const = 0;
  /// The decision on `device`, which need not be present, with `choice` as the pin.
  [[nodiscard]] virtual Explanation explain(const Cell& cell, const Device& device, std::string_view choice) const = 0;

  /// Makes the input of a cell on the current GPU, and returns the choices that can run it, in candidate order.
  virtual std::vector<std::string_view> prepare(const Cell& cell) = 0;
  /// Restores the input, and times the public call with `choice` as its pin.
  virtual Run run(std::string_view choice) = 0;
  /// Whether the last run's result is right.
  [[nodiscard]] virtual bool is_right() const = 0;
};

}  // namespace batchol::tools
