// potrf for mixed sizes: a call for each class of orders, so that the time follows the work.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/core/pointer.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/task_launch.cuh>
#include <batchol/ops/potrf/classes.cuh>
#include <batchol/ops/potrf/dataflow.cuh>
#include <batchol/ops/potrf/outliers.cuh>
#include <batchol/runtime/launch.cuh>
#include <batchol/runtime/range.hpp>

namespace batchol {

/// The host never sees the orders, so each step is launched for the whole batch, and passes over the other classes.
template <Scalar T>
struct Kernel<Potrf, Composed, T> {
  using Problem = detail::PotrfPart<T>;

  static Verdict can_run(const Problem& problem, const Device& device) {
    if (problem.l.orders() == nullptr || problem.orders.is_class) return Verdict::no("it is for batches with orders");
    if (problem.a.step() != 1 || problem.l.step() != 1) return Verdict::no("it does not take interleaved items");
    return detail::fits_device<detail::find_outliers<T>>(device, 0);
  }

  /// Whether an item is an outlier depends on its neighbours, so under a pin none is. Nor is one without the scratch.
  static std::size_t scratch_bytes(const Problem& problem, const detail::Context& context) {
    const std::size_t bytes = listed_bytes + flag_bytes(problem);
    const bool lds_fit = std::max(problem.a.ld(), problem.l.ld()) <= std::numeric_limits<int>::max();
    const bool seeks = !context.pinned && lds_fit && least_outlier(problem) <= problem.l.rows();
    return seeks && bytes <= problem.scratch_budget ? bytes : 0;
  }

  static void launch(const Problem& problem, const detail::Context& context, std::span<std::byte> scratch) {
    const detail::ProfilerRange range(name);
    Problem classes = problem;
    classes.orders.is_class = true;
    if (scratch.empty()) return detail::OrderClasses(classes, context).run();

    auto* const outliers = detail::aligned_in<Outliers>(scratch.data());
    const LaunchConfig search = {.blocks = 1,
                                 .threads = detail::outlier_threads,
                                 .shared_bytes = sizeof(unsigned long long),
                                 .stream = problem.stream};
    const LaunchConfig one_warp = {.blocks = 1, .threads = detail::warp_size, .stream = problem.stream};
    batchol::launch<detail::find_outliers<T>>(name, search, problem, least_outlier(problem), outliers);
    classes.orders.least_outlier = &outliers->least;
    detail::OrderClasses(classes, context).run();
    detail::class_step(outliers_of(problem, *outliers), 1, "native", context, scratch.subspan(listed_bytes)).run();
    batchol::launch<detail::report_outliers<T>>(name, one_warp, outliers, problem.info);
  }

 private:
  using Outliers = detail::Outliers<T>;

  static constexpr Label name = label<Potrf, Composed>;

  static constexpr std::size_t listed_bytes = alignof(Outliers) + sizeof(Outliers);

  /// What any `Dataflow` needs for the outliers.
  static std::size_t flag_bytes(const Problem& problem) {
    return detail::PotrfTasks<detail::Slab<T, 2, 32>, T>::shape(problem).scratch_bytes(Outliers::most);
  }

  /// A block factors a smaller item sooner than many blocks can start.
  static int least_outlier(const Problem& problem) {
    return static_cast<int>(std::max<std::int64_t>(problem.l.rows() / 2, 256));
  }

  /// `outliers` is device memory, and only its addresses are taken.
  static Problem outliers_of(Problem problem, Outliers& outliers) {
    const Shape shape = {.rows = problem.l.rows(), .cols = problem.l.rows(), .count = outliers.most};
    problem.a = detail::make_batch(+outliers.a, shape, problem.a.layout())
                    .with_orders(+outliers.order)
                    .with_lds(+outliers.a_ld);
    problem.l = detail::make_batch(+outliers.l, shape, problem.l.layout())
                    .with_orders(+outliers.order)
                    .with_lds(+outliers.l_ld);
    problem.info = outliers.info;
    problem.orders.is_class = true;
    return problem;
  }
};

}  // namespace batchol
