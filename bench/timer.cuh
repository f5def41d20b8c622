// The benchmarks' one way to take a time.
#pragma once

#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/scalars.hpp"
#include "timing/statistics.hpp"
#include "timing/stopwatch.cuh"
#include "timing/workload.cuh"

namespace batchol::bench {

/// `tools::with_scalar`. Where the benchmarks will not run, one scalar shows that they compile.
template <class Visit>
void with_timed_scalar(std::string_view name, Visit visit) {
#ifdef BATCHOL_TIME_ONLY_DOUBLE
  if (name != scalar_name<double>) throw std::invalid_argument("a build with BATCHOL_RUN_KERNELS=OFF times only f64");
  visit(0.0);
#else
  tools::with_scalar(name, visit);
#endif
}

struct Timer {
  std::int64_t runs;
  tools::Stopwatch stopwatch = {};
  mutable tools::DeviceArray<int4> zeros = {};

  /// The median microseconds of `work`, after a warm-up. Throws, naming `what`, unless `is_right()` after each run.
  template <std::invocable Restore, std::invocable Work, std::predicate Check>
  double time(const std::string& what, Restore restore, Work work, Check is_right) const {
    std::vector<double> times;
    for (std::int64_t run = 0; run <= runs; ++run) {
      restore();
      const double microseconds = stopwatch.time(work);
      if (run == 0) continue;
      times.push_back(microseconds);
      if (!is_right()) throw std::runtime_error("a wrong result from " + what);
    }
    return tools::median(times);
  }

  /// The same for a workload's own call.
  template <tools::Recipe R, Scalar T>
  double time_call(const tools::Workload<R, T>& workload, std::string_view choice = {}) const {
    return time_on(detail::concat(R::Op::name, " ", scalar_name<T>, ", ", workload.shape().text()), workload,
                   [&] { workload.run(choice); });
  }

  /// The time of reading that many contiguous bytes.
  [[nodiscard]] double time_read(std::size_t bytes) const {
    const std::size_t words = bytes / sizeof(int4);
    zeros.reserve(words);
    tools::check_cuda(cudaMemsetAsync(zeros.get(), 0, words * sizeof(int4)), "clearing memory");
    return time(
        "a read", [] {},
        [&] {
          launch<tools::read_through<int4>>("read", {.blocks = 2048, .threads = 256}, zeros.get(), words,
                                            &zeros.get()->x);
        },
        [] { return true; });
  }

  /// `time` for other work on a workload, which restores and checks itself.
  template <class Workload, std::invocable Work>
  double time_on(const std::string& what, const Workload& workload, Work work) const {
    return time(what, [&] { workload.restore(); }, work, [&] { return workload.is_right(); });
  }
};

}  // namespace batchol::bench
