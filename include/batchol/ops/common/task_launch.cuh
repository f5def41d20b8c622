// Launches a kernel whose blocks draw their tasks from a `TaskGraph`.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/core/pointer.hpp>
#include <batchol/ops/common/fits.cuh>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/runtime/stream_memory.hpp>
#include <batchol/select/families.hpp>
#include <batchol/select/operation.hpp>
#include <batchol/tile/tasks/task_graph.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr std::int64_t most_tasks = std::numeric_limits<int>::max();

/// What each item of a batch takes.
struct TaskShape {
  std::int64_t tasks;
  std::int64_t flags;
  int threads;
  std::size_t shared_bytes;

  /// The items of a launch: as many as a grid has blocks for.
  [[nodiscard]] std::int64_t at_once(std::int64_t count) const {
    return std::min({count, most_tasks / tasks, std::int64_t{1} << 16});
  }

  [[nodiscard]] std::size_t used_bytes(std::int64_t items) const {
    return sizeof(int) * (counter_ints + items * flags);
  }
  [[nodiscard]] std::size_t scratch_bytes(std::int64_t count) const {
    return alignof(int) + used_bytes(at_once(count));
  }

  /// A cache line of counters: a second launch on the same flags takes the next.
  static constexpr int counter_ints = 32;
};

/// An operation's tasks: the `kernel` that does them, their `shape(problem)`, and `launch(label, config, problem,
/// graph)`.
template <class Tasks, class Problem>
concept TasksOf =
    Sliceable<Problem> && requires(const Problem& problem, Label name, const LaunchConfig& config, TaskGraph graph) {
      { Tasks::shape(problem) } -> std::same_as<TaskShape>;
      Tasks::launch(name, config, problem, graph);
    };

/// A base for a `Kernel` that is a task graph.
template <Operation Op, KernelChoice Choice, Scalar T, TasksOf<ProblemOf<Op, T>> Tasks>
struct TaskKernel {
  static Verdict can_run(const ProblemOf<Op, T>& problem, const Device& device) {
    const TaskShape shape = Tasks::shape(problem);
    if (shape.tasks > most_tasks) return Verdict::no("the most tasks that an item may have are", most_tasks);
    return fits_device<Tasks::kernel>(device, shape.shared_bytes);
  }

  static std::size_t scratch_bytes(const ProblemOf<Op, T>& problem, const Device& /*device*/) {
    return Tasks::shape(problem).scratch_bytes(problem.count());
  }

  static void launch(const ProblemOf<Op, T>& problem, const Device& /*device*/, std::span<std::byte> scratch) {
    const TaskShape shape = Tasks::shape(problem);
    int* const counter = aligned_in<int>(scratch.data());
    for (std::int64_t first = 0; first < problem.count(); first += shape.at_once(problem.count())) {
      const std::int64_t items = shape.at_once(problem.count() - first);
      clear_async(counter, shape.used_bytes(items), problem.stream);
      Tasks::launch(label<Op, Choice>, {items * shape.tasks, shape.threads, shape.shared_bytes, problem.stream},
                    problem.slice(first, items),
                    {counter, counter + TaskShape::counter_ints, shape.flags, static_cast<int>(items)});
    }
  }
};

/// The shape that suits the largest matrices.
template <Scalar T>
using LargeDataflow = Dataflow<4, sizeof(T) <= 8 ? 64 : 32>;

/// The tasks of an item of order `n`, whose block column at `col` has `slabs(col)`.
template <std::invocable<std::int64_t> Slabs>
std::int64_t count_slab_tasks(std::int64_t n, int width, Slabs slabs) {
  std::int64_t tasks = 0;
  for (std::int64_t col = 0; col < n; col += width) tasks += slabs(col);
  return tasks;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
