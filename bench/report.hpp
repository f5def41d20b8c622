// The benchmark's results, as CSV and as a table of ratios.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <batchol/core/text.hpp>

#include "common/statistics.hpp"

namespace batchol::bench {

/// One cell's times in microseconds. All but `upper` are for the lower triangle.
struct Result {
  std::string_view scalar;
  std::int64_t n = 0;
  std::int64_t batch = 0;
  std::string_view choice;
  double batchol = 0;
  double upper = 0;
  double cusolver = 0;
  std::optional<double> magma;
  double touch = 0;
  double floor = 0;

  [[nodiscard]] double best_peer() const { return std::min(cusolver, magma.value_or(cusolver)); }
};

inline std::string to_csv(const std::vector<Result>& results) {
  const auto time = [](double microseconds) { return detail::concat(",", std::round(10 * microseconds) / 10); };
  std::string text = "scalar,n,batch,choice,batchol_us,batchol_upper_us,cusolver_us,magma_us,touch_us,floor_us\n";
  for (const Result& r : results) {
    text += detail::concat(r.scalar, ",", r.n, ",", r.batch, ",", r.choice, time(r.batchol), time(r.upper),
                           time(r.cusolver), r.magma ? time(*r.magma) : ",", time(r.touch), time(r.floor), "\n");
  }
  return text;
}

/// Prints geometric means over one scalar's cells, for each band of orders.
inline void print_ratios(const std::vector<Result>& results, std::string_view scalar) {
  struct Band {
    const char* name;
    std::int64_t least, most;
  };
  constexpr std::int64_t any = std::numeric_limits<std::int64_t>::max();
  std::printf("\n%-11s %5s %12s %13s %11s %11s %11s\n", std::string(scalar).c_str(), "cells", "vs cuSOLVER",
              "vs best peer", "worst cell", "over floor", "upper/lower");
  for (const Band band : {Band{"1 to 32", 1, 32}, Band{"33 to 128", 33, 128}, Band{"129 to 320", 129, 320},
                          Band{"321 and up", 321, any}, Band{"all", 1, any}}) {
    const auto ratios = [&](auto ratio) {
      std::vector<double> values;
      for (const Result& r : results) {
        if (r.scalar == scalar && r.n >= band.least && r.n <= band.most) values.push_back(ratio(r));
      }
      return values;
    };
    const std::vector<double> over_peer = ratios([](const Result& r) { return r.best_peer() / r.batchol; });
    if (over_peer.empty()) continue;
    std::printf("%-11s %5zu %11.2fx %12.2fx %10.2fx %10.2fx %10.2fx\n", band.name, over_peer.size(),
                tools::geometric_mean(ratios([](const Result& r) { return r.cusolver / r.batchol; })),
                tools::geometric_mean(over_peer), std::ranges::min(over_peer),
                tools::geometric_mean(ratios([](const Result& r) { return r.batchol / r.floor; })),
                tools::geometric_mean(ratios([](const Result& r) { return r.upper / r.batchol; })));
  }
}

}  // namespace batchol::bench
