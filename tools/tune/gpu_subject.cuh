// What is the same for every operation that the tuner times on the GPU.
#pragma once

#include <algorithm>
#include <chrono>
#include <memory>

#include "common/kernels.cuh"
#include "common/stopwatch.cuh"
#include "tune/sources.hpp"
#include "tune/subject.hpp"

namespace batchol::tools {

template <detail::Operation Op, Scalar T, class Workload>
class GpuSubject : public Subject {
 public:
  [[nodiscard]] const detail::Catalog& catalog() const final { return catalog_; }
  [[nodiscard]] std::span<const char* const> shipped_tables() const final {
    return detail::Candidates<Op, T>::shipped_tables;
  }
  [[nodiscard]] std::string sources() const final { return std::string(kernel_sources(Op::name)); }

  std::vector<std::string_view> prepare(const Cell& cell) final {
    if (!rig_) rig_ = std::make_unique<Rig>();
    fill(rig_->workload, cell);
    const Explanation standing = explain(cell, detail::current_device(), "auto");
    std::vector<std::string_view> runnable;
    for (const std::string_view choice : catalog_.spellings) {
      if (std::ranges::find(standing.candidates, choice, &Explanation::Candidate::choice)->obstacle.empty()) {
        runnable.push_back(choice);
      }
    }
    return runnable;
  }

  Run run(std::string_view choice) final {
    using Clock = std::chrono::steady_clock;
    Run run;
    restore(rig_->workload);
    run.microseconds = rig_->stopwatch.time([&] {
      const auto start = Clock::now();
      call(rig_->workload, choice);
      run.stalled = Clock::now() - start > std::chrono::microseconds(200);
    });
    return run;
  }

  [[nodiscard]] bool is_right() const final { return check(rig_->workload, /*sample=*/128); }

 protected:
  virtual void fill(Workload& workload, const Cell& cell) const = 0;
  virtual void restore(const Workload& workload) const = 0;
  virtual void call(const Workload& workload, std::string_view choice) const = 0;
  virtual bool check(Workload& workload, std::int64_t sample) const = 0;

 private:
  struct Rig {
    Workload workload;
    Stopwatch stopwatch;
  };

  detail::Catalog catalog_ = detail::catalog_of<Op, T>(candidates<Op, T>());
  std::unique_ptr<Rig> rig_;
};

}  // namespace batchol::tools
