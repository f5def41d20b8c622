// pstrf in shared memory: `Resident` has a group of lanes for each matrix, and `Cta` a block.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/resident_items.cuh>
#include <batchol/ops/pstrf/steps.cuh>
#include <batchol/tile/block_copy.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// An item's triangle, and behind it its pivots. The whole `team` calls each method, with a barrier between them.
template <Scalar T>
struct PivotedItem {
  __host__ __device__ static std::size_t bytes(std::size_t largest) {
    return triangle_bytes<T>(largest) + sizeof(int) * largest;
  }

  __device__ __forceinline__ PivotedItem(const PivotedProblem<T>& problem, std::int64_t index, bool present, T* memory)
      : item(present ? index : 0),
        n(present ? problem.a.order(index) : 0),
        a(triangle_at(memory, static_cast<int>(problem.a.rows()))),
        pivots(
            reinterpret_cast<int*>(memory + static_cast<unsigned>(triangle_bytes<T>(problem.a.rows()) / sizeof(T)))) {}

  __device__ __forceinline__ void load(const PivotedProblem<T>& problem, Team team) const {
    fetch_blocks(strided(problem.a[item]), n, n, a, team);
    arch::commit_copies();
    for (int k = team.rank; k < n; k += team.size) pivots[k] = k;
    arch::wait_for_copies<0>();
  }

  /// Returns the rank.
  template <PivotWorkers<Real<T>> Workers>
  __device__ __forceinline__ int factor(const PivotedProblem<T>& problem, const Workers& workers) const {
    const int rank = take_pivots(problem, a, n, {0, n}, pivots, workers);
    const Team team = workers.threads();
    for (int row = rank + team.rank; rank >= 0 && row < n; row += team.size) {
      for (int col = rank; col <= row; ++col) a(row, col) = T(0);
    }
    return n < 0 ? -1 : rank;
  }

  __device__ __forceinline__ void store(const PivotedProblem<T>& problem, Team team) const {
    store_blocks(strided(problem.a[item]), n, n, a, team);
    for (int k = team.rank; k < n; k += team.size) problem.pivots_of(item)[k] = pivots[k];
  }

  std::int64_t item;
  int n;
  Panel<T, true> a;
  int* pivots;
};

template <Scalar T, int Lanes>
__global__ void __launch_bounds__(resident_most_threads)
    pstrf_resident(PivotedProblem<T> problem, ResidentItems<T> items) {
  const std::int64_t first = std::int64_t{blockIdx.x} * items.slots;
  const auto is_present = [&](int slot) { return slot < items.slots && first + slot < problem.count(); };
  const auto item_in = [&](int slot) {
    return PivotedItem<T>(problem, first + slot, is_present(slot), items.memory(slot));
  };
  const auto [slot, team] = items.copier();
  const PivotedItem<T> copied = item_in(slot);

  copied.load(problem, team);
  __syncthreads();
  if (const int group = thread_index() / Lanes; group < items.slots) {
    const int rank = item_in(group).factor(problem, PivotLanes<Real<T>, Lanes>());
    if (is_present(group) && thread_index() % Lanes == 0) problem.rank[first + group] = rank;
  }
  __syncthreads();
  copied.store(problem, team);
}

inline constexpr int pstrf_threads = 128;

template <Scalar T>
__global__ void __launch_bounds__(pstrf_threads) pstrf_cta(PivotedProblem<T> problem) {
  using Workers = PivotBlock<Real<T>, pstrf_threads>;
  __shared__ typename Workers::Storage storage;
  const PivotedItem<T> own(problem, blockIdx.x, true, arch::dynamic_shared<T>());
  own.load(problem, block_threads());
  __syncthreads();
  const int rank = own.factor(problem, Workers{storage});
  if (thread_index() == 0) problem.rank[blockIdx.x] = rank;
  __syncthreads();
  own.store(problem, block_threads());
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <int Lanes, Scalar T>
  requires(detail::warp_size % Lanes == 0 && Lanes >= detail::strip_width)
struct Kernel<Pstrf, Resident<Lanes>, T> : NoScratch {
  static Verdict can_run(const detail::PivotedProblem<T>& problem, const Device& device) {
    if (problem.a.rows() > largest) return Verdict::no("its largest order is", largest);
    return detail::fits_device<detail::pstrf_resident<T, Lanes>>(device, items(problem, device).grid().shared_bytes);
  }

  static void launch(const detail::PivotedProblem<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    const detail::ResidentItems<T> shape = items(problem, device);
    detail::launch_items<detail::pstrf_resident<T, Lanes>>(label<Pstrf, Resident<Lanes>>, problem, shape.grid(), shape);
  }

 private:
  /// A few rows for each lane.
  static constexpr int largest = 16 + 2 * Lanes;

  static detail::ResidentItems<T> items(const detail::PivotedProblem<T>& problem, const Device& device) {
    return {detail::PivotedItem<T>::bytes(problem.a.rows()),
            Lanes,
            Lanes,
            detail::warp_size / Lanes,
            problem.a.step() != 1,
            problem.count(),
            device};
  }
};

template <Scalar T>
struct Kernel<Pstrf, Cta, T> : NoScratch {
  static Verdict can_run(const detail::PivotedProblem<T>& problem, const Device& device) {
    return detail::fits_device<detail::pstrf_cta<T>>(device, detail::PivotedItem<T>::bytes(problem.a.rows()));
  }

  static void launch(const detail::PivotedProblem<T>& problem, const Device& /*device*/,
                     std::span<std::byte> /*scratch*/) {
    detail::launch_items<detail::pstrf_cta<T>>(
        label<Pstrf, Cta>, problem,
        {.threads = detail::pstrf_threads, .shared_bytes = detail::PivotedItem<T>::bytes(problem.a.rows())});
  }
};

}  // namespace batchol
