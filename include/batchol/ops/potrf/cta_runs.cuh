// `Cta` for a class of a mixed batch: a block looks through a run of items, and factors those of the class.
#pragma once

#include <algorithm>
#include <cstdint>

#include <batchol/arch/dependent_launch.cuh>
#include <batchol/ops/potrf/cta.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/runtime/launch_items.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Classes share no item, so one fills the room that the last blocks of another leave. `run` is at most 32.
template <Scalar T>
__global__ void __launch_bounds__(cta_resident_warps<T>* warp_size, 1) potrf_cta_runs(PotrfPart<T> problem, int run) {
  arch::launch_dependents();
  const std::int64_t first = std::int64_t{blockIdx.x} * run;
  const std::int64_t seen = first + lane_index();
  const int order = lane_index() < run && seen < problem.count() ? problem.order(seen) : not_in_part;
  if (order <= 0 && thread_index() < warp_size) problem.report(seen, order, 0);

#pragma unroll 1
  for (unsigned left = __ballot_sync(all_lanes, order > 0); left != 0; left &= left - 1) {
    const std::int64_t index = first + __ffs(static_cast<int>(left)) - 1;
    factor_on_chip(problem, index, {problem.a[index], problem.l[index], problem.l.orders()[index]});
    __syncthreads();
  }
  if (blockIdx.x + 1 == gridDim.x) arch::await_previous_launch();
}

/// A block that only passes over its item still holds its shared memory for a microsecond. So runs are long, short of
/// leaving too few waves of blocks to even out the work.
template <Scalar T>
void launch_cta_runs(const PotrfPart<T>& problem, const Device& device, Start start) {
  constexpr std::int64_t waves = 6;
  ItemGrid grid = cta_grid(problem, device);
  const std::int64_t run = problem.count() / (waves * cta_wave<T>(grid, device));
  grid.items_per_block = static_cast<int>(std::clamp<std::int64_t>(run, 1, warp_size));
  grid.start = start;
  launch_items<potrf_cta_runs<T>>(label<Potrf, Cta>, problem, grid, grid.items_per_block);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
