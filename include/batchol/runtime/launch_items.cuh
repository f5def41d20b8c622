// Launches a kernel over a batch of any count.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <batchol/base/build.hpp>
#include <batchol/base/integer.hpp>
#include <batchol/runtime/launch.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// How a kernel spreads over a batch. A block takes several items, or an item takes several blocks, or neither.
struct ItemGrid {
  int threads = 0;
  std::size_t shared_bytes = 0;
  int items_per_block = 1;
  std::int64_t blocks_per_item = 1;
  Start start = Start::serial;
};

/// Each group of `lanes` threads has an item, and a `Storage` in shared memory.
template <class Storage>
constexpr ItemGrid group_grid(int threads, int lanes) {
  return {.threads = threads, .shared_bytes = threads / lanes * sizeof(Storage), .items_per_block = threads / lanes};
}

/// For a kernel that calls `for_each_in_grid` with that `count`.
inline LaunchConfig grid_for(std::int64_t count, cudaStream_t stream) {
  constexpr int threads = 256;
  return {.blocks = std::min<std::int64_t>(ceil_div(count, threads), 1 << 20), .threads = threads, .stream = stream};
}

/// A problem that is made of independent items.
template <class Problem>
concept Sliceable = requires(const Problem& problem, std::int64_t index) {
  { problem.count() } -> std::same_as<std::int64_t>;
  { problem.slice(index, index) } -> std::same_as<Problem>;
  { problem.stream } -> std::convertible_to<cudaStream_t>;
};

template <class... Parameters, Sliceable Problem, class... Arguments>
[[gnu::noinline]] void launch_slices(KernelHandle<Parameters...> kernel, Label label, const Problem& problem,
                                     const ItemGrid& grid, const Arguments&... arguments) {
  const std::int64_t most_items =
      std::max<std::int64_t>(std::numeric_limits<int>::max() / grid.blocks_per_item, 1) * grid.items_per_block;
  for (std::int64_t first = 0; first < problem.count(); first += most_items) {
    const std::int64_t count = std::min(most_items, problem.count() - first);
    const LaunchConfig config{.blocks = ceil_div(count, grid.items_per_block) * grid.blocks_per_item,
                              .threads = grid.threads,
                              .shared_bytes = grid.shared_bytes,
                              .stream = problem.stream};
    launch_kernel(kernel, label, config, grid.start, problem.slice(first, count), arguments...);
  }
}

/// Calls `Function(problem, arguments...)`, on slices of the problem if it needs more blocks than a grid has.
template <auto Function, Sliceable Problem, class... Arguments>
void launch_items(Label label, const Problem& problem, const ItemGrid& grid, const Arguments&... arguments) {
  launch_slices(handle_of<Function>(), label, problem, grid, arguments...);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
