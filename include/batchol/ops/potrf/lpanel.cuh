// potrf with plain FMA: a block for each matrix, left-looking, one narrow panel in shared memory at a time.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/potrf/block_item.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/copy/other_triangle.cuh>
#include <batchol/tile/factor/panel_factor.cuh>
#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/layout/strip.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A thread has one row of a panel, or several if the registers allow no more threads.
template <Scalar T, int Width>
inline constexpr int lpanel_most_threads = Width * sizeof(T) <= 32 ? 1024 : 512;

/// A thread loads one row of the panel at column `col`, less the share of the finished columns. Row k of `panel`, for
/// k < `col`, holds the factor's column k at the panel's diagonal block.
template <int Width, Scalar T>
__device__ __forceinline__ void load_updated_row(Matrix<const T> a, Matrix<T> l, Panel<T> panel, int row, int col) {
#pragma unroll
  for (int j = 0; j < Width; ++j) {
    if (col + j <= row) panel(row, j) = a(row, col + j);
  }
  // Short sums, each last first as in `update_strip`, keep the error from growing with n.
  constexpr int summed = 128;
#pragma unroll 1
  for (int begin = 0; begin < col; begin += summed) {
    T sum[Width] = {};
#pragma unroll 1
    for (int first = min(begin + summed, col) - strip_width; first >= begin; first -= strip_width) {
      T left[strip_width];
#pragma unroll
      for (int k = 0; k < strip_width; ++k) left[k] = l(row, first + k);
#pragma unroll
      for (int strip = 0; strip < Width; strip += strip_width) {
        T part[strip_width] = {};
#pragma unroll
        for (int k = strip_width - 1; k >= 0; --k) {
          T right[strip_width];
          panel.strip(strip).from_row(first).read(k, 0, right);
#pragma unroll
          for (int j = 0; j < strip_width; ++j) part[j] = plus_product(part[j], left[k], right[j]);
        }
#pragma unroll
        for (int j = 0; j < strip_width; ++j) sum[strip + j] += part[j];
      }
    }
#pragma unroll
    for (int j = 0; j < Width; ++j) panel(row, j) -= sum[j];
  }
}

template <Scalar T, int Width>
__global__ void __launch_bounds__(lpanel_most_threads<T, Width>, 1) potrf_lpanel(PotrfPart<T> problem) {
  const int n = begin_block_item(problem);
  if (n == 0) return;
  const int height = round_up(n, strip_width);
  const Matrix<const T> a = problem.a[blockIdx.x];
  const Matrix<T> l = problem.l[blockIdx.x];
  const Panel<T> panel(arch::dynamic_shared<T>(), height, Width);

  for (int col = 0; col < n; col += Width) {
    // The panel's rows above the diagonal are free, and just enough for the finished part of its diagonal rows.
    for (int e = thread_index(); e < col * Width; e += thread_count()) {
      if (col + e % Width < n) panel(e / Width, e % Width) = l(col + e % Width, e / Width);
    }
    __syncthreads();
    for (int row = col + thread_index(); row < n; row += thread_count()) load_updated_row<Width>(a, l, panel, row, col);
    __syncthreads();

    factor_panel<Units::fma>(panel.from_row(col), height - col, min(Width, height - col));

    for (int row = col + thread_index(); row < n; row += thread_count()) {
#pragma unroll
      for (int j = 0; j < Width; ++j) {
        if (col + j <= row) l(row, col + j) = panel(row, j);
      }
    }
    report_pivots(panel, col, min(Width, n - col), problem.info[blockIdx.x]);
    __syncthreads();
  }
  if (problem.zero_other) clear_above_diagonal<warp_size>(l, n, block_threads());
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

/// A panel of 16 doubles a thread's registers, which only `float` can afford.
template <int Width, Scalar T>
  requires(Width == 8 || (Width == 16 && std::same_as<T, float>))
struct Kernel<Potrf, Lpanel<Width>, T> : NoScratch {
  static Verdict can_run(const detail::PotrfPart<T>& problem, const Device& device) {
    return detail::fits_device<detail::potrf_lpanel<T, Width>>(device, shared_bytes(problem));
  }

  static void launch(const detail::PotrfPart<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    // Half of a panel's rows lie above the diagonal, on average. Few items may as well have a thread for every row.
    const std::int64_t rows = problem.count() > device.multiprocessors ? problem.l.rows() / 2 + 1 : problem.l.rows();
    const auto threads =
        std::min<std::int64_t>(detail::round_up(rows, detail::warp_size), detail::lpanel_most_threads<T, Width>);
    detail::launch_items<detail::potrf_lpanel<T, Width>>(
        label<Potrf, Lpanel<Width>>, problem,
        {.threads = static_cast<int>(threads), .shared_bytes = shared_bytes(problem)});
  }

 private:
  static std::size_t shared_bytes(const detail::PotrfPart<T>& problem) {
    return detail::Panel<T>::bytes(detail::round_up(problem.a.rows(), detail::strip_width), Width);
  }
};

}  // namespace batchol
