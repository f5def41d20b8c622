// Block tridiagonal factors and solves for blocks of any order: calls of potrf and trsm on each round of nodes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/ops/block_tridiagonal/round_kernels.cuh>
#include <batchol/ops/block_tridiagonal/spec.hpp>
#include <batchol/ops/potrf/candidates.cuh>
#include <batchol/ops/trsm/candidates.cuh>
#include <batchol/select/steps.hpp>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// `count` matrices behind pointers, each of which lies in memory as an item of `like` does.
template <Scalar T>
Batch<T> listed_like(T** matrices, std::int64_t count, const Batch<T>& like) {
  Geometry geometry = BatchAccess::geometry(like);
  geometry.count = count;
  geometry.stride = 0;
  geometry.pointer_array = true;
  return BatchAccess::make<T>(matrices, geometry);
}

/// A base for a `Kernel` that goes round by round, through the stages from `First` to `Last`.
///
/// Its scratch has the lists of a round, the couplings that cyclic reduction fills in, and the steps' own.
template <Operation Op, KernelChoice Choice, Scalar T, Stage First, Stage Last>
struct RoundsKernel {
  using Problem = TridiagonalProblem<T>;

  static Verdict can_run(const Problem& problem, const Device& device) {
    if (system_tiles(problem) > most_tiles)
      return Verdict::no("the most tiles that a system's round may have are", most_tiles);
    if constexpr (First == Stage::factor) {
      return fits_device<gather_fronts<T>>(device, Tile::shared_bytes);
    } else {
      return fits_device<gather_rhs<T>>(device, Tile::shared_bytes);
    }
  }

  /// Every step decides here, for each count that it will meet.
  static std::size_t scratch_bytes(const Problem& problem, const Context& context) {
    std::size_t most = 0;
    for (const std::int64_t systems : {chunk(problem), (problem.count() - 1) % chunk(problem) + 1}) {
      Round<T> round = first_round(problem.slice(0, systems), nullptr);
      for (; round.number == 0 || (cyclic && round.plan.order.has_round(round.number)); ++round.number) {
        for_each_stage(problem, [&](Stage stage) {
          for_each_step(round, stage, context, step_budget(problem), {},
                        [&](const auto& step) { most = std::max(most, step.scratch_bytes()); });
        });
      }
    }
    return own_bytes(problem) + most;
  }

  static void launch(const Problem& problem, const Context& context, std::span<std::byte> scratch) {
    constexpr Label name = label<Op, Choice>;
    const ProfilerRange range(name);
    problem.for_each_chunk(chunk(problem), [&](const Problem& part) {
      Round<T> round = first_round(part, scratch.data());
      const int rounds = round.plan.order.rounds();
      for_each_stage(problem, [&](Stage stage) {
        for (int done = 0; done < rounds; ++done) {
          round.number = stage == Stage::backward ? rounds - 1 - done : done;
          const LaunchConfig tiles = {round.count() * round.tiles(stage), Tile::threads, Tile::shared_bytes,
                                      part.stream};
          if constexpr (First == Stage::factor) {
            if (stage == Stage::factor) batchol::launch<gather_fronts<T>>(name, tiles, round);
          }
          if constexpr (Last != Stage::factor) {
            if (stage != Stage::factor) batchol::launch<gather_rhs<T>>(name, tiles, round, stage);
          }
          for_each_step(round, stage, context, step_budget(problem), scratch.subspan(own_bytes(problem)),
                        [](const auto& step) { step.run(); });
          if (stage == Stage::factor)
            batchol::launch<report_round<T>>(name, {part.count(), warp_size, 0, part.stream}, round);
        }
      });
    });
  }

 private:
  using Tile = GeneratedProduct<T>;

  static constexpr bool cyclic = std::same_as<Choice, ComposedCyclic>;
  static constexpr std::int64_t most_tiles = std::numeric_limits<int>::max();
  static constexpr std::size_t alignment = 16;

  template <std::invocable<Stage> Visit>
  static void for_each_stage(const Problem& problem, Visit visit) {
    for (const Stage stage : {Stage::factor, Stage::forward, Stage::backward}) {
      if (stage >= First && stage <= Last && (stage == Stage::factor || problem.b.cols() > 0)) visit(stage);
    }
  }

  /// Calls `visit(call)` with each of the calls that follow a round's first kernel.
  template <class Visit>
  static void for_each_step(const Round<T>& round, Stage stage, const Context& context, std::size_t budget,
                            const Scratch& scratch, Visit visit) {
    const Problem& problem = round.plan.problem;
    const Context native(context, context.pinned, /*native_only=*/true);
    const auto listed = [&](T** matrices, const Batch<T>& like) { return listed_like(matrices, round.count(), like); };
    const Batch<T> l = listed(round.diagonals, problem.d);
    const auto solve = [&](int list, const Batch<T>& like, bool conjugate) {
      const SolveProblem<T> part = {.l = l,
                                    .b = listed(round.targets[list].matrices, like),
                                    .stream = problem.stream,
                                    .forward = stage != Stage::backward,
                                    .backward = stage == Stage::backward,
                                    .conjugate = conjugate,
                                    .info = round.targets[list].passed,
                                    .scratch_budget = budget};
      visit(step<Trsm, T>(part, native, scratch));
    };
    if (stage != Stage::factor) return solve(0, problem.b, problem.conjugate);
    if constexpr (First == Stage::factor) {
      visit(step<Potrf, T>(
          PotrfProblem<T>{.l = l, .info = round.statuses, .stream = problem.stream, .scratch_budget = budget}, native,
          scratch));
      // M = C L^-H is the transpose of conj(L)^-1 C^T.
      if (problem.blocks > 1) solve(0, problem.e.transposed(), true);
      if (cyclic)
        solve(1, row_major(round.plan.fill, {.rows = problem.d.rows(), .cols = problem.d.rows(), .count = 0}), true);
    }
  }

  /// With a null `scratch`, it serves only for sizing.
  static Round<T> first_round(const Problem& part, std::byte* scratch) {
    Round<T> round = {
        .plan = {part, {part.blocks, cyclic}}, .number = 0, .diagonals = nullptr, .statuses = nullptr, .targets = {}};
    if (scratch == nullptr) return round;
    const std::int64_t count = round.count();
    T* const fill = aligned_in<T, alignment>(scratch);
    round.plan.fill = part.keeps_fill ? part.fill : fill;
    round.diagonals = aligned_in<T*>(reinterpret_cast<std::byte*>(fill) + part.count() * fill_bytes(part));
    round.statuses = reinterpret_cast<int*>(round.diagonals + 3 * count);
    for (int k = 0; k < 2; ++k)
      round.targets[k] = {round.diagonals + (k + 1) * count, round.statuses + (k + 1) * count};
    return round;
  }

  static std::size_t fill_bytes(const Problem& problem) { return cyclic ? Elimination<T>::fill_bytes(problem) : 0; }

  static std::size_t system_bytes(const Problem& problem) {
    return fill_bytes(problem) + 3 * (sizeof(T*) + sizeof(int)) * first_round(problem, nullptr).nodes();
  }

  static std::int64_t system_tiles(const Problem& problem) {
    const Round<T> round = first_round(problem, nullptr);
    return round.nodes() * std::max(round.tiles(Stage::factor), round.tiles(Stage::forward));
  }

  static std::int64_t chunk(const Problem& problem) {
    return items_within(problem.scratch_budget, 2 * alignment, system_bytes(problem),
                        std::min(problem.count(), most_tiles / system_tiles(problem)));
  }

  static std::size_t own_bytes(const Problem& problem) {
    return 2 * alignment + chunk(problem) * system_bytes(problem);
  }
  static std::size_t step_budget(const Problem& problem) {
    return std::max(problem.scratch_budget, own_bytes(problem)) - own_bytes(problem);
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<BlockTridiagonalPotrf, Composed, T>
    : detail::RoundsKernel<BlockTridiagonalPotrf, Composed, T, detail::Stage::factor, detail::Stage::factor> {};

template <Scalar T>
struct Kernel<BlockTridiagonalPotrs, Composed, T>
    : detail::RoundsKernel<BlockTridiagonalPotrs, Composed, T, detail::Stage::forward, detail::Stage::backward> {};

}  // namespace batchol
