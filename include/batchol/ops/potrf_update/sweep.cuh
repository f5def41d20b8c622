// Updates with a warp for each factor, which keeps the transforms in shared memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/potrf_update/band.cuh>
#include <batchol/runtime/launch_items.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T, int Columns>
__global__ void __launch_bounds__(warp_size) update_sweep(UpdateProblem<T> problem) {
  auto* const storage = arch::dynamic_shared<BandStorage<T, Columns>>();
  const int n = problem.order(blockIdx.x);
  int info = n < 0 ? -1 : 0;
  for (std::int64_t first = 0; n > 0 && (first == 0 || first < problem.x.cols()); first += Columns) {
    info = 0;
    for (int top = 0; top < n; top += warp_size) {
      const int status = update_band(problem, blockIdx.x, n, top, first,
                                     reinterpret_cast<ColumnTransform<T, Columns>*>(storage + 1), *storage, Unshared{});
      if (info == 0 && status != 0) info = top + status;
    }
  }
  if (lane_index() == 0) problem.info[blockIdx.x] = info;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <int Columns, Scalar T>
  requires(Columns >= 1)
struct Kernel<PotrfUpdate, Sweep<1, Columns>, T> : NoScratch {
  static Verdict can_run(const detail::UpdateProblem<T>& problem, const Device& device) {
    return detail::fits_device<detail::update_sweep<T, Columns>>(device, shared_bytes(problem));
  }

  static void launch(const detail::UpdateProblem<T>& problem, const Device& /*device*/,
                     std::span<std::byte> /*scratch*/) {
    detail::launch_items<detail::update_sweep<T, Columns>>(
        label<PotrfUpdate, Sweep<1, Columns>>, problem,
        {.threads = detail::warp_size, .shared_bytes = shared_bytes(problem)});
  }

 private:
  static std::size_t shared_bytes(const detail::UpdateProblem<T>& problem) {
    const std::int64_t before_last_band = (problem.l.rows() - 1) / detail::warp_size * detail::warp_size;
    return sizeof(detail::BandStorage<T, Columns>) + sizeof(detail::ColumnTransform<T, Columns>) * before_last_band;
  }
};

}  // namespace batchol
