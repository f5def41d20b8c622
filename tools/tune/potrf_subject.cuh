// potrf, as the tuner sees it.
#pragma once

#include <chrono>
#include <memory>

#include <batchol/ops/potrf/grid.hpp>

#include "common/kernels.cuh"
#include "common/potrf_workload.cuh"
#include "common/stopwatch.cuh"
#include "tune/subject.hpp"

namespace batchol::tools {

template <Scalar T>
class PotrfSubject final : public Subject {
 public:
  [[nodiscard]] const detail::Catalog& catalog() const override { return catalog_; }
  [[nodiscard]] std::span<const std::string_view> shipped_tables() const override { return detail::potrf_tables<T>(); }
  [[nodiscard]] std::string sources() const override { return BATCHOL_POTRF_SOURCES; }
  [[nodiscard]] std::vector<Cell> grid() const override { return detail::potrf_tuning_grid(sizeof(T)); }

  [[nodiscard]] bool within_grid_size(const Cell& cell) const override {
    return detail::fits_potrf_grid(cell[1], cell[2], sizeof(T));
  }

  /// A fixed cost, a cost for each byte, and the time that the kernels with a block for each matrix take.
  [[nodiscard]] double effort(const Cell& cell) const override {
    const auto n = static_cast<double>(cell[1]);
    const auto count = static_cast<double>(cell[2]);
    return 6e-3 + sizeof(T) * n * n * (4e-11 * count + 4e-12 * n * (1 + count / 200));
  }

  [[nodiscard]] Explanation explain(const Cell& cell, const Device& device) const override {
    const auto a = col_major(static_cast<T*>(nullptr), {.rows = cell[1], .cols = cell[1], .count = cell[2]});
    return detail::potrf_call<Automatic>(a, nullptr, {.uplo = uplo_of(cell)}, &device).explain();
  }

  std::vector<std::string_view> prepare(const Cell& cell) override {
    if (!rig_) rig_ = std::make_unique<Rig>();
    rig_->workload.prepare(cell[1], cell[2], uplo_of(cell));
    const Explanation standing = potrf_explain(rig_->workload.matrices(), nullptr, options("auto"));
    std::vector<std::string_view> runnable;
    for (const std::string_view choice : potrf_choices<T>()) {
      if (std::ranges::find(standing.candidates, choice, &Explanation::Candidate::choice)->obstacle.empty()) {
        runnable.push_back(choice);
      }
    }
    return runnable;
  }

  Run run(std::string_view choice) override {
    using Clock = std::chrono::steady_clock;
    Run run;
    rig_->workload.restore();
    run.microseconds = rig_->stopwatch.time([&] {
      const auto start = Clock::now();
      potrf(rig_->workload.matrices(), rig_->workload.info(), options(choice));
      run.stalled = Clock::now() - start > std::chrono::microseconds(200);
    });
    return run;
  }

  [[nodiscard]] bool is_right() const override { return rig_->workload.is_right(/*sample=*/128); }

 private:
  struct Rig {
    PotrfWorkload<T> workload;
    Stopwatch stopwatch;
  };

  static Uplo uplo_of(const Cell& cell) { return cell[0] == 0 ? Uplo::lower : Uplo::upper; }
  [[nodiscard]] Options options(std::string_view choice) const {
    return {.uplo = rig_->workload.uplo(), .choice = choice};
  }

  detail::Catalog catalog_ = detail::catalog_of<Potrf, T>(candidates<Potrf, T>());
  std::unique_ptr<Rig> rig_;
};

}  // namespace batchol::tools
