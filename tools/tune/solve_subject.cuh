// The solves and the inverses, as the tuner sees them.
#pragma once

#include <batchol/ops/trsm/grid.hpp>
#include <batchol/ops/trtri/grid.hpp>

#include "common/solve_workload.cuh"
#include "tune/gpu_subject.cuh"

namespace batchol::tools {

template <detail::Operation Op, Scalar T>
class SolveSubject final : public GpuSubject<Op, T, SolveWorkload<T>> {
 public:
  [[nodiscard]] std::vector<Cell> grid() const override {
    if (inverts) return detail::inverse_tuning_grid(sizeof(T));
    // posv has a choice only where it can fuse.
    return std::same_as<Op, Posv> ? detail::solve_tuning_grid(sizeof(T), {2, 4, 8, 16, 24, 32})
                                  : detail::solve_tuning_grid(sizeof(T));
  }

  [[nodiscard]] bool within_grid_size(const Cell& cell) const override {
    return count(cell) <= (inverts ? detail::largest_inverse_batch(order(cell), sizeof(T))
                                   : detail::largest_solve_batch(order(cell), nrhs(cell), sizeof(T)));
  }

  /// A fixed cost, a cost for each byte, and one for the arithmetic.
  [[nodiscard]] double effort(const Cell& cell) const override {
    const auto n = static_cast<double>(order(cell));
    const double columns = inverts ? n / 8 : static_cast<double>(nrhs(cell));
    return 6e-3 + sizeof(T) * n * static_cast<double>(count(cell)) * (4e-11 * (n + columns) + 2e-12 * n * columns);
  }

  [[nodiscard]] Explanation explain(const Cell& cell, const Device& device, std::string_view choice) const override {
    return solve_call<Op, T>(order(cell), nrhs(cell), count(cell), mingled(cell), {.choice = choice}).explain(device);
  }

 protected:
  using Workload = SolveWorkload<T>;

  void fill(Workload& workload, const Cell& cell) const override {
    workload.prepare(order(cell), nrhs(cell), count(cell), mingled(cell) ? Variety::interleaved : Variety::plain);
  }
  void restore(const Workload& workload) const override { workload.template restore<Op>(); }
  void call(const Workload& workload, std::string_view choice) const override {
    workload.template run<Op>({.choice = choice});
  }
  bool check(Workload& workload, std::int64_t sample) const override { return workload.template is_right<Op>(sample); }

 private:
  static constexpr bool inverts = detail::InverseOperation<Op>;

  static std::int64_t nrhs(const Cell& cell) { return inverts ? 0 : cell[2]; }
  static std::int64_t order(const Cell& cell) { return cell[inverts ? 0 : 1]; }
  static bool mingled(const Cell& cell) { return !inverts && cell[0] == 1; }
  static std::int64_t count(const Cell& cell) { return cell[Op::keys.size() - 1]; }
};

}  // namespace batchol::tools
