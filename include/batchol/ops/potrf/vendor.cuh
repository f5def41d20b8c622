// potrf by cuSOLVER, on copies in scratch.
//
// cuSOLVER may overwrite the other triangle, takes `int` sizes, and lets NaN and infinity pass. Working on packed
// copies, and judging the pivots again on the way back, makes it keep the library's promises.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <cub/block/block_reduce.cuh>
#include <cuda/std/limits>

#include <batchol/core/integer.hpp>
#include <batchol/device/warp.cuh>
#include <batchol/ops/potrf/launch_items.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/runtime/cusolver.hpp>
#include <batchol/runtime/range.hpp>
#include <batchol/select/fits.cuh>

namespace batchol {
namespace detail::inline BATCHOL_DETAIL_BUILD {

inline constexpr int staging_threads = 256;

/// Packed column-major copies of a chunk of the batch.
template <Scalar T>
struct Staging {
  T* matrices;
  T** pointers;
  std::byte* work;
  /// The elements from one copy to the next: whole 16 bytes, so that cuSOLVER treats each copy alike.
  std::int64_t stride;
};

/// Calls `visit(item, row, col, copy)` for this thread's elements. A matrix has a block for every 8 columns.
template <Scalar T, class Visit>
__device__ __forceinline__ void for_each_staged(const Batch<T>& a, const Staging<T>& staging, Visit visit) {
  const int n = static_cast<int>(a.rows());
  const unsigned blocks = ceil_div(n, 8);
  const unsigned item = blockIdx.x / blocks;
  const int first = static_cast<int>(blockIdx.x % blocks) * 8;
  for (int e = thread_index(); e < n * min(8, n - first); e += staging_threads) {
    visit(item, e % n, first + e / n, staging.matrices[item * staging.stride + std::int64_t{first} * n + e]);
  }
}

template <Scalar T>
__global__ void __launch_bounds__(staging_threads) stage_in(Batch<T> a, int* /*info*/, Staging<T> staging) {
  for_each_staged(a, staging, [&](unsigned item, int row, int col, T& copy) {
    copy = row > col ? a[item](row, col) : T(row == col ? real_part(a[item](row, col)) : 0);
    if (row == 0 && col == 0) staging.pointers[item] = &copy;
  });
}

/// Corrects cuSOLVER's `info` to the first pivot that is not positive and finite.
template <Scalar T>
__global__ void __launch_bounds__(staging_threads) judge_pivots(Batch<T> a, int* info, Staging<T> staging) {
  using Reduce = cub::BlockReduce<int, staging_threads>;
  __shared__ typename Reduce::TempStorage storage;
  const int n = static_cast<int>(a.rows());
  const Matrix<T> factor(staging.pointers[blockIdx.x], n, Layout::col_major);
  int good = info[blockIdx.x] > 0 ? info[blockIdx.x] - 1 : n;
  for (int k = thread_index(); k < good; k += staging_threads) {
    const Real<T> root = real_part(factor(k, k));
    if (!(root > 0 && isfinite(root))) good = k;
  }
  good = Reduce(storage).Reduce(good, [](int x, int y) { return min(x, y); });
  if (thread_index() == 0) info[blockIdx.x] = good < n ? good + 1 : 0;
}

template <Scalar T>
__global__ void __launch_bounds__(staging_threads) stage_out(Batch<T> a, int* info, Staging<T> staging) {
  for_each_staged(a, staging, [&](unsigned item, int row, int col, const T& copy) {
    if (row > col) a[item](row, col) = copy;
    if (row == col) {
      a[item](row, col) = info[item] == row + 1 ? cuda::std::numeric_limits<Real<T>>::quiet_NaN() : real_part(copy);
    }
  });
}

/// How a batch goes through scratch: which routine, and how many items at a time.
template <Scalar T>
class StagingPlan {
 public:
  StagingPlan(const PotrfProblem<T>& problem, const Device& device)
      : one_by_one_(problem.a.count() * 256 <= problem.a.rows() || problem.a.rows() > largest_batched),
        stride_(round_up(problem.a.rows() * problem.a.rows(), 16 / sizeof(T))) {
    if (one_by_one_ && device.ordinal >= 0) {
      work_bytes_ = Cusolver(device.ordinal, problem.stream).potrf_work_bytes<T>(problem.a.rows());
    }
    const std::size_t room = problem.scratch_budget - std::min(problem.scratch_budget, overhead_bytes());
    const auto most = static_cast<std::size_t>(std::min(problem.a.count(), largest_chunk));
    chunk_ = static_cast<std::int64_t>(std::clamp<std::size_t>(room / item_bytes(), 1, most));
  }

  /// `Xpotrf` for each item beats `potrfBatched` on a few large matrices.
  [[nodiscard]] bool one_by_one() const { return one_by_one_; }
  [[nodiscard]] std::int64_t chunk() const { return chunk_; }
  [[nodiscard]] std::size_t bytes() const { return overhead_bytes() + chunk_ * item_bytes(); }

  [[nodiscard]] Staging<T> place(std::byte* scratch) const {
    std::byte* work = scratch + -reinterpret_cast<std::uintptr_t>(scratch) % alignment;
    auto* matrices = reinterpret_cast<T*>(work + round_up(work_bytes_, alignment));
    return {matrices, reinterpret_cast<T**>(matrices + chunk_ * stride_), work, stride_};
  }

 private:
  static constexpr std::size_t alignment = 256;
  static constexpr std::int64_t largest_chunk = 1 << 22;
  /// The largest order whose elements an `int` can count.
  static constexpr std::int64_t largest_batched = 46340;

  [[nodiscard]] std::size_t overhead_bytes() const { return alignment + round_up(work_bytes_, alignment); }
  [[nodiscard]] std::size_t item_bytes() const { return stride_ * sizeof(T) + sizeof(T*); }

  bool one_by_one_;
  std::int64_t stride_;
  std::size_t work_bytes_ = 0;
  std::int64_t chunk_ = 1;
};

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

template <Scalar T>
struct Kernel<Potrf, Vendor, T> {
  static Verdict can_run(const PotrfProblem<T>& problem, const Device& device) {
    if (device.ordinal >= 0 && detail::is_capturing(problem.stream)) {
      return Verdict::no("it cannot be captured in a graph, since it may have to create a handle");
    }
    return detail::fits_device<detail::stage_in<T>>(device, 0);
  }

  static std::size_t scratch_bytes(const PotrfProblem<T>& problem, const Device& device) {
    return detail::StagingPlan<T>(problem, device).bytes();
  }

  static void launch(const PotrfProblem<T>& problem, const Device& device, std::span<std::byte> scratch) {
    constexpr Label name = label<Potrf, Vendor>;
    const detail::ProfilerRange range(name);
    const detail::StagingPlan<T> plan(problem, device);
    const detail::Staging<T> staging = plan.place(scratch.data());
    const detail::Cusolver cusolver(device.ordinal, problem.stream);
    const std::int64_t n = problem.a.rows();
    const detail::ItemGrid elements{.threads = detail::staging_threads, .blocks_per_item = detail::ceil_div(n, 8)};

    for (std::int64_t first = 0; first < problem.a.count(); first += plan.chunk()) {
      const std::int64_t count = std::min(plan.chunk(), problem.a.count() - first);
      const PotrfProblem<T> chunk{problem.a.slice(first, count), problem.info + first, problem.stream};
      detail::launch_items<detail::stage_in<T>>(name, chunk, elements, staging);
      if (plan.one_by_one()) {
        for (std::int64_t item = 0; item < count; ++item) {
          cusolver.potrf(n, staging.matrices + item * staging.stride, staging.work, chunk.info + item);
        }
      } else {
        cusolver.potrf_batched(static_cast<int>(n), staging.pointers, chunk.info, static_cast<int>(count));
      }
      detail::launch_items<detail::judge_pivots<T>>(name, chunk, {.threads = detail::staging_threads}, staging);
      detail::launch_items<detail::stage_out<T>>(name, chunk, elements, staging);
    }
  }
};

}  // namespace batchol
