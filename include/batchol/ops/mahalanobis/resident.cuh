// mahalanobis while the triangle fits on chip: one kernel, and no copies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/mahalanobis/spec.hpp>
#include <batchol/ops/trsm/resident_solve.cuh>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The solve's `b` is only read.
template <Scalar T>
struct SolvedDistances : SolveProblem<T> {
  explicit SolvedDistances(const MahalanobisProblem<T>& whole)
      : SolveProblem<T>{.l = whole.l,
                        .b = BatchAccess::as_mutable(whole.x),
                        .stream = whole.stream,
                        .backward = false,
                        .conjugate = whole.conjugate},
        out(whole.out) {}

  [[nodiscard]] SolvedDistances slice(std::int64_t first, std::int64_t items) const {
    SolvedDistances part = *this;
    static_cast<SolveProblem<T>&>(part) = SolveProblem<T>::slice(first, items);
    part.out = out.from(first * this->b.cols());
    return part;
  }

  RealOutput<Real<T>> out;
};

template <Scalar T, int Lanes>
__global__ void __launch_bounds__(resident_most_threads)
    mahalanobis_resident(SolvedDistances<T> problem, ResidentColumns<T, Lanes> shape) {
  ResidentSolve<T, Lanes>(problem, shape)
      .template solve</*MayGoBack=*/false>([&](const auto& share, int col, const auto& vector) {
        double sum = 0;
        vector.for_each([&](int /*k*/, T x) { sum += squared_magnitude(x); });
        sum = sum_in_lanes<Lanes>(sum);
        if (col >= share.cols || lane_index() % Lanes != 0) return;
        const bool in_range = vector_length<T>(problem.l, problem.b, share.item) >= 0;
        problem.out.set(share.item * problem.b.cols() + share.first + col, in_range ? sum : quiet_nan);
      });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <int Lanes, Scalar T>
  requires(detail::warp_size % Lanes == 0)
struct Kernel<Mahalanobis, Resident<Lanes>, T> : NoScratch {
  static Verdict can_run(const detail::MahalanobisProblem<T>& problem, const Device& device) {
    if (problem.l.count() != problem.x.count()) return Verdict::no("it cannot share a factor among items");
    return Shape(detail::SolvedDistances(problem), device).template fits<kernel>(device);
  }

  static void launch(const detail::MahalanobisProblem<T>& problem, const Device& device,
                     std::span<std::byte> /*scratch*/) {
    const detail::SolvedDistances<T> solve(problem);
    const Shape shape(solve, device);
    detail::launch_items<kernel>(label<Mahalanobis, Resident<Lanes>>, solve, shape.grid(), shape);
  }

 private:
  using Shape = detail::ResidentColumns<T, Lanes>;
  static constexpr auto kernel = detail::mahalanobis_resident<T, Lanes>;
};

}  // namespace BATCHOL_DETAIL_BUILD

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
