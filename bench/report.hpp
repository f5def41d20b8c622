// The benchmark's results, as CSV and as a table of ratios.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <batchol/base/text.hpp>

#include "timing/statistics.hpp"

namespace batchol::bench {

/// One cell's times in microseconds, for packed column-major lower triangles unless the name says otherwise.
struct Result {
  std::string_view scalar;
  std::int64_t n = 0;
  std::int64_t batch = 0;
  std::string_view choice;
  double batchol = 0;
  double upper = 0;
  double pointers = 0;
  double odd_ld = 0;
  double unaligned = 0;
  double cusolver = 0;
  std::optional<double> cusolver_loop;
  std::optional<double> magma;
  double touch = 0;
  double floor = 0;

  [[nodiscard]] double best_peer() const {
    return std::min({cusolver, cusolver_loop.value_or(cusolver), magma.value_or(cusolver)});
  }
};

inline std::string to_csv(const std::vector<Result>& results) {
  std::string text =
      "scalar,n,batch,choice,batchol_us,upper_us,pointers_us,odd_ld_us,unaligned_us,cusolver_us,cusolver_loop_us,"
      "magma_us,touch_us,floor_us\n";
  for (const Result& r : results) {
    text += detail::concat(r.scalar, ",", r.n, ",", r.batch, ",", r.choice);
    for (const std::optional<double>& time :
         std::initializer_list<std::optional<double>>{r.batchol, r.upper, r.pointers, r.odd_ld, r.unaligned, r.cusolver,
                                                      r.cusolver_loop, r.magma, r.touch, r.floor}) {
      text += time ? detail::concat(",", std::round(10 * *time) / 10) : ",";
    }
    text += '\n';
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
  std::printf("\n%-17s|------- speed-up over ------|- over floor -|------- over packed lower ------|\n",
              std::string(scalar).c_str());
  std::puts("orders      cells  cuSOLVER best peer (least)    all  >=8192   upper pointers odd ld unaligned");
  for (const Band band : {Band{"1 to 32", 1, 32}, Band{"33 to 128", 33, 128}, Band{"129 to 320", 129, 320},
                          Band{"321 and up", 321, any}, Band{"all", 1, any}}) {
    const auto ratios = [&](auto numerator, auto denominator, std::int64_t least_batch = 0) {
      std::vector<double> values;
      for (const Result& r : results) {
        if (r.scalar != scalar || r.n < band.least || r.n > band.most || r.batch < least_batch) continue;
        values.push_back(std::invoke(numerator, r) / std::invoke(denominator, r));
      }
      return values;
    };
    const auto print = [](int width, const std::vector<double>& values) {
      values.empty() ? std::printf("%*s", width, "-") : std::printf("%*.2f", width, tools::geometric_mean(values));
    };
    const std::vector<double> over_peer = ratios(&Result::best_peer, &Result::batchol);
    if (over_peer.empty()) continue;
    std::printf("%-11s %5zu", band.name, over_peer.size());
    print(10, ratios(&Result::cusolver, &Result::batchol));
    print(10, over_peer);
    print(8, {std::ranges::min(over_peer)});
    print(7, ratios(&Result::batchol, &Result::floor));
    print(8, ratios(&Result::batchol, &Result::floor, 8192));
    for (const auto form : {&Result::upper, &Result::pointers, &Result::odd_ld, &Result::unaligned}) {
      print(8, ratios(form, &Result::batchol));
    }
    std::puts("");
  }
}

}  // namespace batchol::bench
