// Launches a kernel over a batch of any count.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <batchol/core/build.hpp>
#include <batchol/core/integer.hpp>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/runtime/launch.cuh>

namespace batchol::detail::inline BATCHOL_DETAIL_BUILD {

/// How a kernel spreads over a batch. A block takes several items, or an item takes several blocks, or neither.
struct ItemGrid {
  int threads = 0;
  std::size_t shared_bytes = 0;
  int items_per_block = 1;
  std::int64_t blocks_per_item = 1;
};

/// Calls `Function(a, info, arguments...)`, on slices of the batch if it needs more blocks than a grid has.
template <auto Function, Scalar T, class... Arguments>
void launch_items(Label label, const PotrfProblem<T>& problem, const ItemGrid& grid, const Arguments&... arguments) {
  const std::int64_t most_items = std::numeric_limits<int>::max() / grid.blocks_per_item * grid.items_per_block;
  for (std::int64_t first = 0; first < problem.a.count(); first += most_items) {
    const std::int64_t count = std::min(most_items, problem.a.count() - first);
    const LaunchConfig config{.blocks = ceil_div(count, grid.items_per_block) * grid.blocks_per_item,
                              .threads = grid.threads,
                              .shared_bytes = grid.shared_bytes,
                              .stream = problem.stream};
    launch<Function>(label, config, problem.a.slice(first, count), problem.info + first, arguments...);
  }
}

}  // namespace batchol::detail::inline BATCHOL_DETAIL_BUILD
