// A tuning table: measured times for one operation, scalar and GPU.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <batchol/select/keys.hpp>

namespace batchol::detail {

struct Timing {
  std::string choice;
  double microseconds = 0;

  bool operator==(const Timing&) const = default;
};

/// The choices of one cell, best first.
using Ranking = std::vector<Timing>;

struct Table {
  std::string operation;
  std::string scalar;
  int arch = 0;
  std::string gpu;
  /// The GPU's shared memory for one block, so that a decision can be explained without the GPU.
  std::size_t shared_bytes = 0;
  std::string toolkit;
  /// A hash of the kernel sources that were timed.
  std::string sources;
  std::map<Cell, Ranking> rows;

  bool operator==(const Table&) const = default;
};

}  // namespace batchol::detail
