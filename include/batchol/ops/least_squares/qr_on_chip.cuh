// QR in shared memory, for the items that the normal equations have left.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/least_squares/warp_qr.cuh>
#include <batchol/runtime/launch_items.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A warp looks through a `run` of at most 32 items, and fits those whose `info` is not 0.
template <Scalar T>
__global__ void __launch_bounds__(warp_size) refit_runs(LeastSquaresProblem<T> problem, int run) {
  const std::int64_t first = std::int64_t{blockIdx.x} * run;
  const std::int64_t seen = first + lane_index();
  const bool is_left = lane_index() < run && seen < problem.count() && problem.info[seen] != 0;
#pragma unroll 1
  for (unsigned left = __ballot_sync(all_lanes, is_left); left != 0; left &= left - 1) {
    const WarpQr<T> qr(problem, first + __ffs(static_cast<int>(left)) - 1, arch::dynamic_shared<T>());
    qr.factor(0, problem.x.rows());
    qr.finish();
  }
}

/// Fits the items whose `info` is not 0 again. As a rule there are none, so runs are as long as leaves a few waves of
/// blocks.
template <Scalar T>
void refit_on_chip(Label name, const LeastSquaresProblem<T>& problem, const Device& device) {
  constexpr std::int64_t waves = 4;
  constexpr std::int64_t most_resident = 16;
  const std::size_t bytes = WarpQr<T>::bytes(problem);
  const std::int64_t wave = std::min(blocks_that_fit(bytes, device), most_resident) * device.multiprocessors;
  const auto run = static_cast<int>(std::clamp<std::int64_t>(problem.count() / (waves * wave), 1, warp_size));
  launch_items<refit_runs<T>>(name, problem, {.threads = warp_size, .shared_bytes = bytes, .items_per_block = run},
                              run);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
