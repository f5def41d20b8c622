// Summaries of measurements.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace batchol::tools {

/// The lower of the two middle values if their number is even. `values` is not empty.
inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

/// NaN if there are no values.
inline double geometric_mean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

}  // namespace batchol::tools
