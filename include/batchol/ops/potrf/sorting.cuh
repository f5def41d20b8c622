// Sorts the items of a mixed batch into small, middling and outlying ones, on the device.
#pragma once

#include <cstddef>
#include <cstdint>

#include <batchol/core/build.hpp>
#include <batchol/core/pointer.hpp>
#include <batchol/device/warp.cuh>
#include <batchol/ops/potrf/spec.hpp>

namespace batchol::detail::inline BATCHOL_DETAIL_BUILD {

/// The largest order of a small item.
inline constexpr int small_order = 32;

/// The few items that are far larger than the rest, as arrays of pointers. Unused places have order 0.
template <Scalar T>
struct Outliers {
  static constexpr int most = 8;

  const T* a[most];
  T* l[most];
  std::int64_t item[most];
  int a_ld[most], l_ld[most], order[most], info[most];
  /// How many items are large enough. If there are more than `most`, none is an outlier.
  unsigned long long found;
};

/// Each class of items is a batch of its own, in which the other items have order 0. It lies in scratch.
template <Scalar T>
struct Classes {
  static constexpr std::size_t bytes(std::int64_t count) {
    return alignof(Outliers<T>) + sizeof(Outliers<T>) + 3 * sizeof(int) * count;
  }

  Classes(std::byte* scratch, std::int64_t count, int outlying_from)
      : outliers(aligned_in<Outliers<T>>(scratch)),
        small_orders(reinterpret_cast<int*>(outliers + 1)),
        middling_orders(small_orders + count),
        small_info(middling_orders + count),
        least_outlier(outlying_from) {}

  Outliers<T>* outliers;
  int *small_orders, *middling_orders, *small_info;
  /// The least order of an outlier.
  int least_outlier;
};

/// `classes.outliers` starts as zeros.
template <Scalar T>
__global__ void find_outliers(PotrfProblem<T> problem, Classes<T> classes) {
  Outliers<T>& outliers = *classes.outliers;
  for_each_in_grid(problem.count(), [&](std::int64_t item) {
    if (problem.order(item) < classes.least_outlier) return;
    const auto place = atomicAdd(&outliers.found, 1ULL);
    if (place < outliers.most) outliers.item[place] = item;
  });
}

template <Scalar T>
__global__ void sort_items(PotrfProblem<T> problem, Classes<T> classes) {
  Outliers<T>& outliers = *classes.outliers;
  const bool few = outliers.found <= outliers.most;
  for_each_in_grid(problem.count(), [&](std::int64_t item) {
    const int n = problem.order(item);
    classes.small_orders[item] = n <= small_order ? n : 0;  // and out of range, which that step reports
    classes.middling_orders[item] = n <= small_order || (few && n >= classes.least_outlier) ? 0 : n;
  });
  if (const int place = thread_index(); blockIdx.x == 0 && few && place < static_cast<int>(outliers.found)) {
    const std::int64_t item = outliers.item[place];
    outliers.a[place] = problem.a[item].data();
    outliers.l[place] = problem.l[item].data();
    outliers.a_ld[place] = static_cast<int>(problem.a[item].ld());
    outliers.l_ld[place] = static_cast<int>(problem.l[item].ld());
    outliers.order[place] = problem.order(item);
  }
}

/// The middling items have reported to `problem.info` already, and it is 0 for the rest.
template <Scalar T>
__global__ void merge_info(PotrfProblem<T> problem, Classes<T> classes) {
  const Outliers<T>& outliers = *classes.outliers;
  for_each_in_grid(problem.count(), [&](std::int64_t item) {
    if (classes.small_orders[item] != 0) problem.info[item] = classes.small_info[item];
  });
  if (const int place = thread_index(); blockIdx.x == 0 && place < outliers.most && outliers.order[place] > 0) {
    problem.info[outliers.item[place]] = outliers.info[place];
  }
}

}  // namespace batchol::detail::inline BATCHOL_DETAIL_BUILD
