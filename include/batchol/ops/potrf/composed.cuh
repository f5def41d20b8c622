// potrf for mixed sizes: a call for each class of orders, so that the time follows the work.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include <batchol/core/integer.hpp>
#include <batchol/core/pointer.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/potrf/outliers.cuh>
#include <batchol/runtime/launch.cuh>
#include <batchol/runtime/range.hpp>
#include <batchol/select/call.hpp>
#include <batchol/select/fits.cuh>

namespace batchol {

/// The host never sees the orders, so each step is launched for the whole batch, and passes over the other classes.
template <Scalar T>
struct Kernel<Potrf, Composed, T> {
  using Problem = PotrfProblem<T>;

  static Verdict can_run(const Problem& problem, const Device& device) {
    if (problem.l.orders() == nullptr || problem.is_step) return Verdict::no("it is for batches with orders");
    if (problem.a.step() != 1 || problem.l.step() != 1) return Verdict::no("it does not take interleaved items");
    return detail::fits_device<detail::find_outliers<T>>(device, 0);
  }

  /// Whether an item is an outlier depends on its neighbours, so under a pin none is. Nor is one without the scratch.
  static std::size_t scratch_bytes(const Problem& problem, const Device& /*device*/) {
    constexpr std::size_t bytes = alignof(Outliers) + sizeof(Outliers);
    const bool lds_fit = std::max(problem.a.ld(), problem.l.ld()) <= std::numeric_limits<int>::max();
    const bool seeks = !problem.pinned && lds_fit && least_outlier(problem) <= problem.l.rows();
    return seeks && bytes <= problem.scratch_budget ? bytes : 0;
  }

  static void launch(const Problem& problem, const Device& device, std::span<std::byte> scratch) {
    const detail::ProfilerRange range(name);
    if (scratch.empty()) return run_classes(problem, nullptr, device);

    auto* const outliers = detail::aligned_in<Outliers>(scratch.data());
    const LaunchConfig search = {.blocks = 1,
                                 .threads = detail::outlier_threads,
                                 .shared_bytes = sizeof(unsigned long long),
                                 .stream = problem.stream};
    const LaunchConfig one_warp = {.blocks = 1, .threads = detail::warp_size, .stream = problem.stream};
    batchol::launch<detail::find_outliers<T>>(name, search, problem, least_outlier(problem), outliers);
    run_classes(problem, &outliers->least, device);
    step(outliers_of(problem, *outliers), 1, "native", device).run();
    batchol::launch<detail::report_outliers<T>>(name, one_warp, outliers, problem.info);
  }

 private:
  using Outliers = detail::Outliers<T>;

  static constexpr Label name = label<Potrf, Composed>;

  /// A block factors a smaller item sooner than many blocks can start.
  static int least_outlier(const Problem& problem) {
    return static_cast<int>(std::max<std::int64_t>(problem.l.rows() / 2, 256));
  }

  /// Where one class of orders may end and the next begin.
  static constexpr std::array<int, 6> bounds = {128, 112, 96, 80, 64, 16};

  /// From the largest orders down, a class goes on until smaller items have a better kernel.
  static void run_classes(Problem problem, const int* least_outlier, const Device& device) {
    // Each step takes one item's time at the least, which a smaller batch does not win back.
    constexpr std::int64_t least_to_divide = 4096;
    const std::int64_t count = problem.pinned ? least_to_divide : problem.count();
    const std::int64_t largest = problem.l.rows();
    problem.own.least_outlier = least_outlier;
    std::string_view choice = choice_for(problem, count, device);
    for (const int bound : bounds) {
      // Above 64 few blocks are resident, and passing over items is slow. So such a class must be near the top.
      if (count < least_to_divide || bound >= largest || (bound > 64 && bound < largest / 2)) continue;
      const Problem rest = up_to(problem, bound);
      const std::string_view their_choice = choice_for(rest, count, device);
      // `Cta` gives each item the shared memory of the largest; 5/7 of the order take half.
      const bool roomier = choice == Cta::name && bound >= 64 && 7 * bound <= 5 * problem.l.rows();
      if (detail::family_of(their_choice) == detail::family_of(choice) && !roomier) continue;
      problem.own.least = bound + 1;
      step(problem, count, choice, device).run();
      problem = rest;
      choice = their_choice;
    }
    step(problem, count, choice, device).run();
  }

  /// The largest items of a class set its pace, so its kernel is one for far fewer. `Tiny` spends as long on any item
  /// as on the largest, which beyond 32 is more than it gains.
  static std::string_view choice_for(const Problem& problem, std::int64_t count, const Device& device) {
    const std::string_view choice = step(problem, detail::ceil_div(count, 4), "native", device).choice();
    return choice == Tiny::name && problem.l.rows() > 32 ? Cta::name : choice;
  }

  /// What `pin` admits and the table has for `count` items of the largest order.
  static detail::Call<Potrf, T, Automatic> step(Problem problem, std::int64_t count, std::string_view pin,
                                                const Device& device) {
    problem.is_step = true;
    detail::Call<Potrf, T, Automatic> call(problem, {.stream = problem.stream, .choice = pin}, &device);
    call.choose_as_for(count);
    return call;
  }

  static Problem up_to(Problem problem, int order) {
    problem.a = detail::BatchAccess::leading(problem.a, order);
    problem.l = detail::BatchAccess::leading(problem.l, order);
    problem.own = detail::OrderClass{.most = static_cast<unsigned>(order)};
    return problem;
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
    problem.sides = {};
    return problem;
  }
};

}  // namespace batchol
