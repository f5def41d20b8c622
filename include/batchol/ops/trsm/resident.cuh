// Solves while the triangle fits on chip: it is read once for both passes.
#pragma once

#include <cstddef>
#include <span>

#include <batchol/ops/trsm/resident_solve.cuh>
#include <batchol/ops/trsm/spec.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T, int Lanes>
__global__ void __launch_bounds__(resident_most_threads)
    solve_resident(SolveProblem<T> problem, ResidentColumns<T, Lanes> shape) {
  const ResidentSolve<T, Lanes> solver(problem, shape);
  solver.solve([](const auto& /*share*/, int /*col*/, const auto& /*vector*/) {});
  solver.store();
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::SolveOperation Op, int Lanes, Scalar T>
  requires(detail::warp_size % Lanes == 0)
struct Kernel<Op, Resident<Lanes>, T> : NoScratch {
  static Verdict can_run(const SolveProblem<T>& problem, const Device& device) {
    return detail::ResidentColumns<T, Lanes>(problem, device).template fits<detail::solve_resident<T, Lanes>>(device);
  }

  static void launch(const SolveProblem<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    const detail::ResidentColumns<T, Lanes> shape(problem, device);
    detail::launch_items<detail::solve_resident<T, Lanes>>(label<Op, Resident<Lanes>>, problem, shape.grid(), shape);
  }
};

}  // namespace BATCHOL_DETAIL_BUILD

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
