// gaussian_logpdf and its gradient for any order and any number of points, as calls of other operations.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/ops/gaussian_logpdf/on_chip.cuh>
#include <batchol/ops/gaussian_logpdf/steps.hpp>
#include <batchol/ops/mahalanobis/candidates.cuh>
#include <batchol/ops/outer_sum/plan.cuh>
#include <batchol/ops/potrf/candidates.cuh>
#include <batchol/ops/potri/candidates.cuh>
#include <batchol/ops/potrs/candidates.cuh>
#include <batchol/runtime/range.hpp>
#include <batchol/select/steps.hpp>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The points, or the elements of points, that a warp takes.
inline constexpr int points_run = 1024;

/// A covariance has `runs` warps.
template <Scalar T>
__global__ void normalize_distances(LogpdfSteps<T> steps, std::int64_t runs) {
  for_each_in_grid(steps.count() * runs * warp_size, [&](std::int64_t thread) {
    const std::int64_t item = thread / warp_size / runs;
    const std::int64_t first = thread / warp_size % runs * points_run;
    const Matrix<const T> l = steps.l[item];
    const Normalizer<T> normalizer =
        normalizer_in_lanes<warp_size, T>(steps.order(item), [&](int k) { return l(k, k); });
    if (first == 0 && lane_index() == 0) steps.info[item] = normalizer.info;
    for (std::int64_t point = first + lane_index(); point < first + points_run && point < steps.points();
         point += warp_size)
      steps.normalize(item, point, normalizer);
  });
}

/// An item of points has `runs` warps, each of which gathers or scatters that many `cols`. A lane loads several
/// elements before it stores one.
template <Scalar T, bool Gathers>
__global__ void move_points(LogpdfBackwardSteps<T> steps, std::int64_t runs, int cols) {
  constexpr int at_once = 32 / sizeof(T);
  for_each_in_grid(steps.x.count() * runs * warp_size, [&](std::int64_t thread) {
    const std::int64_t item = thread / warp_size / runs;
    const std::int64_t first = thread / warp_size % runs * cols;
    const auto width = static_cast<int>(steps.x.cols() - first < cols ? steps.x.cols() - first : cols);
    const auto move = [&](int n, auto load, auto store) {
#pragma unroll 1
      for (int index = lane_index(); index < n * width; index += at_once * warp_size) {
        T held[at_once];
        Division places[at_once];
#pragma unroll
        for (int e = 0; e < at_once; ++e) {
          places[e] = divided(min(index + e * warp_size, n * width - 1), n);
          held[e] = load(places[e].remainder, first + places[e].quotient);
        }
#pragma unroll
        for (int e = 0; e < at_once; ++e) {
          if (index + e * warp_size < n * width) store(places[e].remainder, first + places[e].quotient, held[e]);
        }
      }
    };
    if constexpr (Gathers) {
      steps.gather(item, move);
      const std::int64_t point = item * steps.x.cols() + first;
      for (int k = lane_index(); k < width; k += warp_size) steps.weights[point + k] = steps.out_bar[point + k];
      if (first == 0 && item < steps.count())
        steps.invert_diagonal(item, lane_index(), warp_size, [](T entry) { return adjoint_inverse(entry); });
    } else {
      steps.scatter(item, move);
    }
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<GaussianLogpdf, Composed, T> : detail::RunsAnything {
  using Problem = detail::LogpdfProblem<T>;

  static std::size_t scratch_bytes(const Problem& problem, const detail::Context& context) {
    const Steps steps = steps_from(problem, 0, nullptr, problem.scratch_budget);
    const std::size_t distances = detail::step<Mahalanobis, T>(steps.distances(), context).scratch_bytes();
    if (problem.factored) return distances;
    return factor_bytes(problem) + std::max({distances, sizeof(T) + chunk(problem) * copy_bytes(problem),
                                             detail::step<Potrf, T>(steps.factorization(), context).scratch_bytes()});
  }

  static void launch(const Problem& problem, const detail::Context& context, std::span<std::byte> scratch) {
    constexpr Label name = label<GaussianLogpdf, Composed>;
    const detail::ProfilerRange range(name);
    const std::span<std::byte> rest = scratch.subspan(factor_bytes(problem));
    const std::int64_t runs = std::max<std::int64_t>(detail::ceil_div(problem.points(), detail::points_run), 1);
    for (std::int64_t first = 0; first < problem.count(); first += chunk(problem)) {
      const Steps steps = steps_from(problem, first, scratch.data(), scratch.size());
      if (!problem.factored) detail::step<Potrf, T>(steps.factorization(), context, rest).run();
      detail::step<Mahalanobis, T>(steps.distances(), context, rest).run();
      batchol::launch<detail::normalize_distances<T>>(
          name, detail::grid_for(steps.count() * runs * detail::warp_size, problem.stream), steps, runs);
    }
  }

 private:
  using Steps = detail::LogpdfSteps<T>;

  /// What mahalanobis may need for an item of points.
  static std::size_t copy_bytes(const Problem& problem) { return sizeof(T) * problem.x.rows() * problem.x.cols(); }

  static std::int64_t chunk(const Problem& problem) {
    if (problem.factored) return problem.count();
    return detail::items_within(problem.scratch_budget, 2 * sizeof(T), Steps::item_bytes(problem) + copy_bytes(problem),
                                problem.count());
  }

  static std::size_t factor_bytes(const Problem& problem) {
    return problem.factored ? 0 : sizeof(T) + chunk(problem) * Steps::item_bytes(problem);
  }

  static Steps steps_from(const Problem& problem, std::int64_t first, std::byte* scratch, std::size_t bytes) {
    Problem some = problem.slice(first, std::min(chunk(problem), problem.count() - first));
    some.scratch_budget = std::max(bytes, factor_bytes(problem)) - factor_bytes(problem);
    return {some, detail::aligned_in<T, sizeof(T)>(scratch)};
  }
};

template <Scalar T>
struct Kernel<GaussianLogpdfBackward, Composed, T> {
  using Problem = detail::LogpdfBackwardProblem<T>;

  static Verdict can_run(const Problem& /*problem*/, const Device& device) {
    return detail::fits_device<detail::sum_outer_products<T>>(device, detail::OuterSumPlan<T>::shared_bytes);
  }

  static std::size_t scratch_bytes(const Problem& problem, const detail::Context& context) {
    const Steps steps = steps_from(problem, 0, nullptr, problem.scratch_budget);
    std::size_t most = chunk(problem) * sum_bytes(problem);
    for_each_call(steps, context, {}, [&](const auto& call) { most = std::max(most, call.scratch_bytes()); }, [] {});
    return own_bytes(problem) + most;
  }

  static void launch(const Problem& problem, const detail::Context& context, std::span<std::byte> scratch) {
    const detail::ProfilerRange range(name);
    const std::span<std::byte> rest = scratch.subspan(own_bytes(problem));
    for (std::int64_t first = 0; first < problem.count(); first += chunk(problem)) {
      const Steps steps = steps_from(problem, first, scratch.data(), scratch.size());
      for_each_call(steps, context, rest, [](const auto& call) { call.run(); }, [&] { move_points<true>(steps); });
      detail::ReductionPlan(totals(steps)).launch(name, rest);
      detail::OuterSumPlan(steps.sum()).launch(name, rest);
      move_points<false>(steps);
    }
  }

 private:
  using Steps = detail::LogpdfBackwardSteps<T>;
  static constexpr Label name = label<GaussianLogpdfBackward, Composed>;

  template <class Visit, detail::Callable<> Gather>
  static void for_each_call(const Steps& steps, const detail::Context& context, const Scratch& scratch, Visit visit,
                            Gather gather) {
    if (!steps.factored) visit(detail::step<Potrf, T>(steps.factorization(), context, scratch));
    gather();
    visit(detail::step<Potrs, T>(steps.solve(true), context, scratch));
    if (steps.factored) return visit(detail::step<Trsm, T>(steps.solve(false), context, scratch));
    visit(detail::step<Potri, T>(steps.inversion(), context, scratch));
  }

  template <bool Gathers>
  static void move_points(const Steps& steps) {
    const std::int64_t cols = detail::ceil_div(std::int64_t{detail::points_run}, steps.x.rows());
    const std::int64_t runs = detail::ceil_div(steps.x.cols(), cols);
    if (steps.points() == 0) return;
    batchol::launch<detail::move_points<T, Gathers>>(
        name, detail::grid_for(steps.x.count() * runs * detail::warp_size, steps.stream), steps, runs,
        static_cast<int>(cols));
  }

  /// It always has room for its parts, so its bits do not depend on the scratch.
  static detail::ReductionProblem<detail::WeightTotals<Real<T>>> totals(const Steps& steps) {
    return {steps.weight_totals(), steps.stream, std::numeric_limits<std::size_t>::max()};
  }

  /// For a covariance's two sums, one after the other.
  static std::size_t sum_bytes(const Problem& problem) {
    const Steps one(problem.slice(0, 1), nullptr);
    return std::max(detail::ReductionPlan(totals(one)).scratch_bytes(),
                    detail::OuterSumPlan(one.sum()).scratch_bytes());
  }

  static std::int64_t chunk(const Problem& problem) {
    return detail::items_within(problem.scratch_budget, Steps::alignment,
                                Steps::item_bytes(problem) + sum_bytes(problem), problem.count());
  }

  static std::size_t own_bytes(const Problem& problem) {
    return Steps::alignment + chunk(problem) * Steps::item_bytes(problem);
  }

  static Steps steps_from(const Problem& problem, std::int64_t first, std::byte* scratch, std::size_t bytes) {
    Problem some = problem.slice(first, std::min(chunk(problem), problem.count() - first));
    some.scratch_budget = std::max(bytes, own_bytes(problem)) - own_bytes(problem);
    return {some, detail::aligned_in<std::byte, Steps::alignment>(scratch)};
  }
};

}  // namespace batchol
