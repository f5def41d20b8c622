// potrf, as the tuner sees it.
#pragma once

#include <stdexcept>

#include <batchol/ops/potrf/grid.hpp>

#include "common/potrf_workload.cuh"
#include "tune/gpu_subject.cuh"

namespace batchol::tools {

template <Scalar T>
class PotrfSubject final : public GpuSubject<Potrf, T, PotrfWorkload<T>> {
 public:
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

  [[nodiscard]] Explanation explain(const Cell& cell, const Device& device, std::string_view choice) const override {
    if (cell[0] == detail::mixed_form)
      throw std::invalid_argument("mixed sizes have no rows: their steps use those of lower and upper");
    const auto a =
        packed<T>(nullptr, {.rows = cell[1], .cols = cell[1], .count = cell[2]}, cell[0] == detail::interleaved_form);
    return detail::potrf_call<Automatic>(a, nullptr, {.uplo = uplo_of(cell), .choice = choice}).explain(device);
  }

 protected:
  using Workload = PotrfWorkload<T>;

  void fill(Workload& workload, const Cell& cell) const override {
    workload.prepare(cell[1], cell[2], uplo_of(cell), {.interleaved = cell[0] == detail::interleaved_form});
  }
  void restore(const Workload& workload) const override { workload.restore(); }
  void call(const Workload& workload, std::string_view choice) const override {
    potrf(workload.matrices(), workload.info(), {.uplo = workload.uplo(), .choice = choice});
  }
  bool check(Workload& workload, std::int64_t sample) const override { return workload.is_right(sample); }

 private:
  static Uplo uplo_of(const Cell& cell) { return cell[0] == detail::upper_form ? Uplo::upper : Uplo::lower; }
};

}  // namespace batchol::tools
