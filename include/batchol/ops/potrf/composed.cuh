// potrf for mixed sizes: a call for each class of items, so that the time follows the work.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/core/views.hpp>
#include <batchol/ops/potrf/sorting.cuh>
#include <batchol/ops/potrf/tiny.cuh>
#include <batchol/runtime/range.hpp>
#include <batchol/runtime/stream_memory.hpp>
#include <batchol/select/call.hpp>

namespace batchol {

/// Without the scratch to sort items in, it treats all as middling.
template <Scalar T>
struct Kernel<Potrf, Composed, T> {
  using Problem = PotrfProblem<T>;

  static Verdict can_run(const Problem& problem, const Device& device) {
    if (problem.l.orders() == nullptr || problem.is_step) return Verdict::no("it is for batches with orders");
    if (problem.a.step() != 1 || problem.l.step() != 1) return Verdict::no("it does not take interleaved items");
    return Kernel<Potrf, Tiny, T>::can_run(leading(problem, detail::small_order), device);
  }

  static std::size_t scratch_bytes(const Problem& problem, const Device& /*device*/) {
    const std::size_t bytes = detail::Classes<T>::bytes(problem.count());
    return problem.l.rows() > detail::small_order && (bytes <= problem.scratch_budget || problem.pinned) ? bytes : 0;
  }

  static void launch(const Problem& problem, const Device& device, std::span<std::byte> scratch) {
    const detail::ProfilerRange range(name);
    if (problem.l.rows() <= detail::small_order) return Kernel<Potrf, Tiny, T>::launch(problem, device, {});
    if (scratch.empty()) return step(problem, middling_count(problem), device);

    const detail::Classes<T> classes(scratch.data(), problem.count(), least_outlier(problem));
    const bool has_outliers = classes.least_outlier <= problem.l.rows();
    const LaunchConfig config = detail::grid_for(problem.count(), problem.stream);
    detail::clear_async(classes.outliers, sizeof(*classes.outliers), problem.stream);
    if (has_outliers) batchol::launch<detail::find_outliers<T>>(name, config, problem, classes);
    batchol::launch<detail::sort_items<T>>(name, config, problem, classes);

    step(with(problem, classes.middling_orders, problem.info), middling_count(problem), device);
    Kernel<Potrf, Tiny, T>::launch(
        leading(with(problem, classes.small_orders, classes.small_info), detail::small_order), device, {});
    if (has_outliers) step(outliers_of(problem, *classes.outliers), 1, device);
    batchol::launch<detail::merge_info<T>>(name, config, problem, classes);
  }

 private:
  static constexpr Label name = label<Potrf, Composed>;

  /// Runs the native kernel that the table has for `count` items of the largest order.
  static void step(Problem problem, std::int64_t count, const Device& device) {
    problem.is_step = true;
    detail::Call<Potrf, T, Automatic> call(problem, {.stream = problem.stream, .choice = "native"}, &device);
    call.choose_as_for(count);
    call.run();
  }

  /// The largest items set the pace, so the kernel is one for far fewer.
  static std::int64_t middling_count(const Problem& problem) {
    return problem.pinned ? 512 : std::clamp<std::int64_t>(problem.count() / 4, 1, 2048);
  }

  /// Whether an item is an outlier depends on its neighbours, so under a pin none is. Nor is one that a block factors
  /// sooner than many can start.
  static int least_outlier(const Problem& problem) {
    constexpr int never = std::numeric_limits<int>::max();
    if (problem.pinned || std::max(problem.a.ld(), problem.l.ld()) > never) return never;
    return static_cast<int>(std::max<std::int64_t>(problem.l.rows() / 2, 256));
  }

  static Problem with(Problem problem, const int* orders, int* info) {
    problem.a = problem.a.with_orders(orders);
    problem.l = problem.l.with_orders(orders);
    problem.info = info;
    return problem;
  }

  /// The leading blocks of order `n` at most.
  static Problem leading(Problem problem, std::int64_t n) {
    problem.a = detail::BatchAccess::leading(problem.a, n);
    problem.l = detail::BatchAccess::leading(problem.l, n);
    return problem;
  }

  /// `outliers` is device memory, and only its addresses are taken.
  static Problem outliers_of(Problem problem, detail::Outliers<T>& outliers) {
    const Shape shape = {.rows = problem.l.rows(), .cols = problem.l.rows(), .count = outliers.most};
    problem.a = detail::make_batch(+outliers.a, shape, problem.a.layout()).with_lds(+outliers.a_ld);
    problem.l = detail::make_batch(+outliers.l, shape, problem.l.layout()).with_lds(+outliers.l_ld);
    problem.sides = {};
    return with(problem, outliers.order, outliers.info);
  }
};

}  // namespace batchol
