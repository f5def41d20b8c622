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
#include <batchol/tile/task_graph.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// What each item of a batch takes.
struct TaskShape {
  std::int64_t tasks;
  std::int64_t flags;
  int threads;
  std::size_t shared_bytes;

  template <auto Function>
  [[nodiscard]] Verdict fits(const Device& device) const {
    return tasks > most_tasks ? Verdict::no("the most tasks that an item may have are", most_tasks)
                              : fits_device<Function>(device, shared_bytes);
  }

  [[nodiscard]] std::size_t scratch_bytes(std::int64_t count) const {
    return alignof(int) + used_bytes(at_once(count));
  }

  /// Calls `launch_part(part, config, graph)` for as many items at a time as a grid has blocks for, with cleared flags.
  template <Sliceable Problem, std::invocable<Problem, LaunchConfig, TaskGraph> Launch>
  void for_each_launch(const Problem& problem, std::span<std::byte> scratch, Launch launch_part) const {
    int* const counter = aligned_in<int>(scratch.data());
    for (std::int64_t first = 0; first < problem.count(); first += at_once(problem.count())) {
      const std::int64_t items = at_once(problem.count() - first);
      clear_async(counter, used_bytes(items), problem.stream);
      launch_part(problem.slice(first, items), LaunchConfig{items * tasks, threads, shared_bytes, problem.stream},
                  TaskGraph{counter, counter + counter_ints, flags, static_cast<int>(items)});
    }
  }

 private:
  static constexpr std::int64_t most_tasks = std::numeric_limits<int>::max();
  /// A cache line of counters: a second launch on the same flags takes the next.
  static constexpr int counter_ints = 32;

  [[nodiscard]] std::int64_t at_once(std::int64_t count) const {
    return std::min({count, most_tasks / tasks, std::int64_t{1} << 16});
  }
  [[nodiscard]] std::size_t used_bytes(std::int64_t items) const {
    return sizeof(int) * (counter_ints + items * flags);
  }
};

/// The shape that suits the largest matrices.
template <Scalar T>
using LargeDataflow = Dataflow<4, sizeof(T) <= 8 ? 64 : 32>;

template <Scalar T>
constexpr auto dataflow_choices() {
  return ChoiceList<Dataflow<2, 32>, LargeDataflow<T>>{};
}

/// The tasks of an item of order `n`, whose block column at `col` has `slabs(col)`.
template <std::invocable<std::int64_t> Slabs>
std::int64_t count_slab_tasks(std::int64_t n, int width, Slabs slabs) {
  std::int64_t tasks = 0;
  for (std::int64_t col = 0; col < n; col += width) tasks += slabs(col);
  return tasks;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
