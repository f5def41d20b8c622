// An operation on the GPU, as the tuner sees it.
#pragma once

#include <algorithm>
#include <chrono>
#include <memory>

#include "timing/stopwatch.cuh"
#include "timing/tridiagonal_workload.cuh"
#include "timing/workload.cuh"
#include "tune/sources.hpp"
#include "tune/subject.hpp"

namespace batchol::tools {

template <class R>
concept TunedRecipe = Recipe<R> && requires { typename R::Grid; };

template <TunedRecipe R, Scalar T>
class GpuSubject final : public Subject {
  using Op = typename R::Op;

 public:
  [[nodiscard]] const detail::OperationTraits& traits() const override { return traits_; }
  [[nodiscard]] std::span<const char* const> shipped_tables() const override {
    return detail::Candidates<Op, T>::shipped_tables;
  }
  [[nodiscard]] std::string sources() const override { return std::string(kernel_sources(Op::name)); }

  [[nodiscard]] std::vector<Cell> grid() const override { return R::Grid::cells(sizeof(T)); }
  [[nodiscard]] bool within_grid_size(const Cell& cell) const override { return R::Grid::holds(cell, sizeof(T)); }

  /// A fixed cost, a cost for each byte, and one for the arithmetic.
  [[nodiscard]] double effort(const Cell& cell) const override {
    const Case shape = case_of(Op::keys, cell);
    const auto n = static_cast<double>(shape.n);
    const double columns = shape.nrhs > 0 ? static_cast<double>(shape.nrhs) : n / 16;
    return 6e-3 + sizeof(T) * static_cast<double>(shape.rows() * shape.count * shape.blocks) *
                      (4e-11 * (n + columns) + 1e-12 * n * columns);
  }

  [[nodiscard]] Explanation explain(const Cell& cell, const Device& device, std::string_view choice) const override {
    const Case shape = case_of(Op::keys, cell);
    const auto options = R::options(Options{.uplo = shape.uplo, .choice = choice});
    auto call = std::apply([&](const auto&... arguments) { return detail::call<Op, Automatic>(options, arguments...); },
                           R::arguments(shapes_of<T>(shape, R::signature)));
    call.choose_for(device);
    return call.explain();
  }

  std::vector<std::string_view> prepare(const Cell& cell) override {
    if (!rig_) rig_ = std::make_unique<Rig>();
    rig_->workload.prepare(case_of(Op::keys, cell));
    const Explanation standing = explain(cell, detail::current_device(), "auto");
    std::vector<std::string_view> runnable;
    for (const std::string_view choice : traits_.spellings) {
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
      rig_->workload.run(choice);
      run.stalled = Clock::now() - start > std::chrono::microseconds(200);
    });
    return run;
  }

  [[nodiscard]] bool is_right() const override { return rig_->workload.is_right(/*sample=*/128); }

 private:
  struct Rig {
    Workload<R, T> workload;
    Stopwatch stopwatch;
  };

  detail::OperationTraits traits_ = detail::traits_of<Op, T>(candidates<Op, T>());
  std::unique_ptr<Rig> rig_;
};

}  // namespace batchol::tools
