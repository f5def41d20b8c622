// potrf by cuSOLVER, on copies in scratch.
//
// cuSOLVER may overwrite the other triangle, takes `int` sizes, and lets NaN and infinity pass. Working on packed
// copies, and judging the pivots again on the way back, makes it keep the library's promises.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <cuda/std/limits>

#include <batchol/base/integer.hpp>
#include <batchol/core/pointer.hpp>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/runtime/cusolver.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/runtime/range.hpp>
#include <batchol/tile/warp.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int staging_threads = 256;

/// Packed column-major copies of a chunk of the batch.
template <Scalar T>
struct Staging {
  T* matrices;
  T** pointers;
  /// cuSOLVER's own verdicts.
  int* info;
  std::byte* work;
  /// The elements from one copy to the next: whole 16 bytes, so that cuSOLVER treats each copy alike.
  std::int64_t stride;
};

/// The element that a thread copies. A thread past its item's end has a `col` of n or more.
template <Scalar T>
struct StagedElement {
  __device__ __forceinline__ StagedElement(std::int64_t n, const Staging<T>& staging) {
    const auto blocks = static_cast<unsigned>(ceil_div(n * n, staging_threads));
    const std::int64_t index = std::int64_t{blockIdx.x % blocks} * staging_threads + thread_index();
    item = blockIdx.x / blocks;
    row = index % n;
    col = index / n;
    copy = staging.matrices + item * staging.stride + index;
  }

  std::int64_t item, row, col;
  T* copy;
};

template <Scalar T>
__global__ void __launch_bounds__(staging_threads) stage_in(PotrfProblem<T> problem, Staging<T> staging) {
  const auto [item, row, col, copy] = StagedElement(problem.a.rows(), staging);
  if (col >= problem.a.rows()) return;
  const Matrix<const T> a = problem.a[item];
  *copy = row > col ? a(row, col) : T(row == col ? real_part(a(row, col)) : 0);
  if (row == 0 && col == 0) staging.pointers[item] = copy;
}

/// Also corrects cuSOLVER's `info`, to the first pivot that is not positive and finite.
template <Scalar T>
__global__ void __launch_bounds__(staging_threads) stage_out(PotrfProblem<T> problem, Staging<T> staging) {
  const std::int64_t n = problem.l.rows();
  const auto [item, row, col, copy] = StagedElement(n, staging);
  const T* const factor = staging.matrices + item * staging.stride;
  const auto is_bad = [&, reported = staging.info[item]](std::int64_t k) {
    const Real<T> root = real_part(factor[k * (n + 1)]);
    return k + 1 == reported || !(root > 0 && isfinite(root));
  };

  if (copy - factor < warp_size) {
    const int status = first_index_where(static_cast<int>(n), is_bad);
    if (copy == factor) problem.info[item] = status;
  }
  if (col >= n) return;
  const Matrix<T> l = problem.l[item];
  if (row > col) l(row, col) = *copy;
  if (row == col) l(row, col) = is_bad(row) ? cuda::std::numeric_limits<Real<T>>::quiet_NaN() : real_part(*copy);
  if (row < col && problem.zero_other) l(row, col) = T(0);
}

/// How a batch goes through scratch: which routine, and how many items at a time.
template <Scalar T>
class StagingPlan {
 public:
  StagingPlan(const PotrfProblem<T>& problem, const Device& device)
      : one_by_one_(problem.a.count() * 256 <= problem.a.rows() || problem.a.rows() > largest_batched),
        stride_(round_up(problem.a.rows() * problem.a.rows(), widest_load<T>)) {
    if (one_by_one_ && device.ordinal >= 0) {
      work_bytes_ = Cusolver(problem.stream).potrf_work_bytes<T>(problem.a.rows());
    }
    chunk_ = items_within(problem.scratch_budget, overhead_bytes(), item_bytes(),
                          std::min(problem.a.count(), largest_chunk));
  }

  /// `Xpotrf` for each item beats `potrfBatched` on a few large matrices.
  [[nodiscard]] bool one_by_one() const { return one_by_one_; }
  [[nodiscard]] std::int64_t chunk() const { return chunk_; }
  [[nodiscard]] std::size_t bytes() const { return overhead_bytes() + chunk_ * item_bytes(); }

  [[nodiscard]] Staging<T> place(std::byte* scratch) const {
    auto* work = aligned_in<std::byte, alignment>(scratch);
    auto* matrices = reinterpret_cast<T*>(work + round_up(work_bytes_, alignment));
    auto* pointers = reinterpret_cast<T**>(matrices + chunk_ * stride_);
    return {matrices, pointers, reinterpret_cast<int*>(pointers + chunk_), work, stride_};
  }

 private:
  static constexpr std::size_t alignment = 256;
  static constexpr std::int64_t largest_chunk = 1 << 22;
  /// Beyond this order, `Xpotrf` takes about as long for each item or less, however many there are.
  static constexpr std::int64_t largest_batched = 2048;

  [[nodiscard]] std::size_t overhead_bytes() const { return alignment + round_up(work_bytes_, alignment); }
  [[nodiscard]] std::size_t item_bytes() const { return stride_ * sizeof(T) + sizeof(T*) + sizeof(int); }

  bool one_by_one_;
  std::int64_t stride_;
  std::size_t work_bytes_ = 0;
  std::int64_t chunk_ = 1;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Potrf, Vendor, T> {
  static Verdict can_run(const PotrfProblem<T>& problem, const Device& device) {
    if (problem.mixed) return Verdict::no("it does not take mixed sizes");
    return detail::fits_vendor_call<detail::stage_in<T>>(device, problem.stream);
  }

  static std::size_t scratch_bytes(const PotrfProblem<T>& problem, const Device& device) {
    return detail::StagingPlan<T>(problem, device).bytes();
  }

  static void launch(const PotrfProblem<T>& problem, const Device& device, std::span<std::byte> scratch) {
    constexpr Label name = label<Potrf, Vendor>;
    const detail::ProfilerRange range(name);
    const detail::StagingPlan<T> plan(problem, device);
    const detail::Staging<T> staging = plan.place(scratch.data());
    const detail::Cusolver cusolver(problem.stream);
    const std::int64_t n = problem.a.rows();
    const detail::ItemGrid elements{.threads = detail::staging_threads,
                                    .blocks_per_item = detail::ceil_div(n * n, detail::staging_threads)};

    for (std::int64_t first = 0; first < problem.a.count(); first += plan.chunk()) {
      const std::int64_t count = std::min(plan.chunk(), problem.a.count() - first);
      const PotrfProblem<T> chunk = problem.slice(first, count);
      detail::launch_items<detail::stage_in<T>>(name, chunk, elements, staging);
      if (plan.one_by_one()) {
        for (std::int64_t item = 0; item < count; ++item) {
          cusolver.potrf(n, staging.matrices + item * staging.stride, staging.work, staging.info + item);
        }
      } else {
        cusolver.potrf_batched(static_cast<int>(n), staging.pointers, staging.info, static_cast<int>(count));
      }
      detail::launch_items<detail::stage_out<T>>(name, chunk, elements, staging);
    }
  }
};

}  // namespace batchol
