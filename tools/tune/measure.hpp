// Times the choices of one cell against each other.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <batchol/select/families.hpp>

#include "timing/statistics.hpp"
#include "tune/prospects.hpp"
#include "tune/subject.hpp"

namespace batchol::tools {

class CellTimer {
 public:
  explicit CellTimer(Subject& subject) : subject_(subject) {}

  /// How many choices have been dropped for a wrong result.
  [[nodiscard]] int wrong_results() const { return wrong_results_; }

  /// The median time of each choice that can run the cell and gets it right, in candidate order, then of the `extra`
  /// pins. Choices take turns, so that drift falls on all alike; one that is far behind sits out the later rounds,
  /// unless it is an extra, and a leader does not race alone. One that has no hope is left out.
  Ranking measure(const Cell& cell, const std::vector<std::string_view>& extra = {}, const Prospects& prospects = {}) {
    std::vector<Contender> field;
    for (const std::string_view choice : subject_.prepare(cell)) {
      if (prospects.has_hope(choice)) admit(field, cell, choice);
    }
    for (const std::string_view pin : extra) admit(field, cell, pin);

    for (int round = 1; round < most_rounds; ++round) {
      const double best = best_time(field);
      if (round >= least_rounds && best > short_microseconds) break;
      const auto races = [&](const Contender& contender) {
        return median(contender.times) < far_behind * best || std::ranges::count(extra, contender.choice) > 0;
      };
      if (std::ranges::count_if(field, races) < 2) break;
      for (Contender& contender : field) {
        if (races(contender)) contender.times.push_back(subject_.run(contender.choice).microseconds);
      }
    }

    Ranking timings;
    for (const Contender& contender : field) {
      timings.push_back({std::string(contender.choice), rounded(median(contender.times), best_time(field))});
    }
    return timings;
  }

 private:
  struct Contender {
    std::string_view choice;
    std::vector<double> times;
  };

  static constexpr int least_rounds = 3;
  static constexpr int most_rounds = 7;
  static constexpr double far_behind = 1.15;
  /// Shorter runs are noisy and cheap: they get a warm-up, and all the rounds.
  static constexpr double short_microseconds = 500;
  /// Where even the best takes this long, a call that holds up the host has filled the queue, and is not run again.
  static constexpr double long_microseconds = 5000;

  /// Tenths are kept only where they could decide a cell. Elsewhere they would be noise that makes the tables longer.
  static double rounded(double microseconds, double best) {
    const bool close = microseconds < std::min(100.0, std::max(1.3 * best, best + 2));
    return close ? std::max(0.1, std::round(10 * microseconds) / 10) : std::round(microseconds);
  }

  static double best_time(const std::vector<Contender>& field) {
    double best = std::numeric_limits<double>::infinity();
    for (const Contender& contender : field) best = std::min(best, median(contender.times));
    return best;
  }

  void admit(std::vector<Contender>& field, const Cell& cell, std::string_view choice) {
    Run run = subject_.run(choice);
    const bool long_cell = !field.empty() && best_time(field) > long_microseconds;
    if ((run.stalled && !long_cell) || run.microseconds < short_microseconds) {
      // The better of the two counts, so that one disturbed run cannot put a choice far behind.
      run.microseconds = std::min(run.microseconds, subject_.run(choice).microseconds);
    }
    if (subject_.is_right()) {
      field.push_back({choice, {run.microseconds}});
      return;
    }
    ++wrong_results_;
    const detail::OperationTraits& traits = subject_.traits();
    std::fputs(detail::concat("\nWRONG RESULT: ", choice, " for ", traits.operation, " ", traits.scalar, ", ",
                              describe(traits.keys, cell), "; it is left out of that row\n")
                   .c_str(),
               stderr);
  }

  Subject& subject_;
  int wrong_results_ = 0;
};

}  // namespace batchol::tools
