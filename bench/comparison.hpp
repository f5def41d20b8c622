// A time beside the time that it is judged against.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include <batchol/base/text.hpp>

#include "timing/statistics.hpp"

namespace batchol::bench {

struct Comparison {
  std::string_view subject;
  std::string_view against;
  std::string_view scalar;
  std::int64_t n = 0, nrhs = 0, batch = 0;
  std::string_view choice;
  double microseconds = 0;
  double against_microseconds = 0;

  [[nodiscard]] std::string text() const {
    return detail::concat("n = ", n, nrhs > 0 ? detail::concat(", nrhs = ", nrhs) : "", ", batch = ", batch, ": ",
                          choice);
  }
};

inline std::string to_csv(const std::vector<Comparison>& rows) {
  const auto rounded = [](double time) { return std::round(10 * time) / 10; };
  std::string text = "subject,against,scalar,n,nrhs,batch,choice,subject_us,against_us\n";
  for (const Comparison& c : rows) {
    text += detail::concat(c.subject, ",", c.against, ",", c.scalar, ",", c.n, ",", c.nrhs, ",", c.batch, ",", c.choice,
                           ",", rounded(c.microseconds), ",", rounded(c.against_microseconds), "\n");
  }
  return text;
}

/// Prints a line for each pair of subject and yardstick, in the order of their first rows.
inline void print_speed_ups(std::vector<Comparison> rows) {
  std::printf("%-4s %-22s %-30s %5s %8s %6s  %s\n", "", "subject", "against", "cells", "speed-up", "least", "at");
  while (!rows.empty()) {
    const Comparison first = rows.front();
    const auto rest = std::ranges::stable_partition(rows, [&](const Comparison& c) {
                        return c.subject == first.subject && c.against == first.against && c.scalar == first.scalar;
                      }).begin();
    std::vector<double> ratios;
    for (auto c = rows.begin(); c != rest; ++c) ratios.push_back(c->against_microseconds / c->microseconds);
    const auto least = std::ranges::min_element(ratios);
    std::printf("%-4s %-22s %-30s %5zu %8.2f %6.2f  %s\n", std::string(first.scalar).c_str(),
                std::string(first.subject).c_str(), std::string(first.against).c_str(), ratios.size(),
                tools::geometric_mean(ratios), *least, rows[least - ratios.begin()].text().c_str());
    rows.erase(rows.begin(), rest);
  }
}

}  // namespace batchol::bench
