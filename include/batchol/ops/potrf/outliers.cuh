// Finds the few items of a mixed batch that are far larger than the rest, on the device.
#pragma once

#include <cstdint>

#include <cuda/std/limits>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/base/build.hpp>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A batch of its own, in scratch: arrays of pointers, in which unused places have order 0.
template <Scalar T>
struct Outliers {
  static constexpr int most = 8;

  const T* a[most];
  T* l[most];
  std::int64_t item[most];
  int a_ld[most], l_ld[most], order[most], info[most];
  /// Every valid item of this order and above is among them.
  int least;
};

inline constexpr int outlier_threads = 1024;

/// Lists the items of order `least` and above, or none if there are too many. One block is enough, since every step
/// that follows spends far longer on each item.
template <Scalar T>
__global__ void __launch_bounds__(outlier_threads)
    find_outliers(PotrfPart<T> problem, int least, Outliers<T>* outliers) {
  auto& found = *arch::dynamic_shared<unsigned long long>();
  const int place = thread_index();
  if (place == 0) found = 0;
  __syncthreads();
  for_each_in_grid(problem.count(), [&](std::int64_t item) {
    if (problem.l.orders()[item] < least || problem.order(item) < 0) return;
    const auto taken = atomicAdd(&found, 1ULL);
    if (taken < outliers->most) outliers->item[taken] = item;
  });
  __syncthreads();

  if (place >= outliers->most) return;
  const bool few = found <= outliers->most;
  const int count = few ? static_cast<int>(found) : 0;
  const bool used = place < count;
  const auto [a, l, n] = problem.item(used ? outliers->item[place] : 0);
  outliers->a[place] = a.data();
  outliers->l[place] = l.data();
  outliers->a_ld[place] = used ? static_cast<int>(a.ld()) : 0;
  outliers->l_ld[place] = used ? static_cast<int>(l.ld()) : 0;
  outliers->order[place] = used ? n : 0;
  if (place == 0) outliers->least = few ? least : cuda::std::numeric_limits<int>::max();
}

/// One warp.
template <Scalar T>
__global__ void report_outliers(const Outliers<T>* outliers, int* info) {
  const int place = thread_index();
  if (place < outliers->most && outliers->order[place] > 0) info[outliers->item[place]] = outliers->info[place];
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
