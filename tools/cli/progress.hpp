// Tells the user how far a long job has come.
#pragma once

#include <chrono>
#include <cstdio>
#include <string>
#include <utility>

#include <unistd.h>

namespace batchol::tools {

/// Writes to standard error: one line that is redrawn on a terminal, or a line every few seconds elsewhere.
class Progress {
 public:
  explicit Progress(std::string job) : job_(std::move(job)) {}
  ~Progress() {
    if (terminal_) std::fputs("\r\033[K", stderr);
  }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// `done` and `total` are in any unit that is roughly proportional to time.
  void update(double done, double total, const std::string& now) {
    const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
    if (done <= 0 || elapsed < shown_ + (terminal_ ? 0.2 : 5)) return;
    shown_ = elapsed;
    std::fprintf(stderr, "%s%s: %.0f%%, about %.0f s left (%s)%s", terminal_ ? "\r\033[K" : "", job_.c_str(),
                 100 * done / total, elapsed * (total - done) / done, now.c_str(), terminal_ ? "" : "\n");
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::string job_;
  Clock::time_point start_ = Clock::now();
  double shown_ = 0;
  bool terminal_ = isatty(STDERR_FILENO) != 0;
};

}  // namespace batchol::tools
