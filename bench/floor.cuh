// The two limits that no Cholesky beats: touching the triangle, and the GPU's rate of matrix multiplication.
#pragma once

#include <cstdint>
#include <vector>

#include <batchol/base/integer.hpp>
#include <batchol/runtime/cublas.hpp>

#include "timing/statistics.hpp"
#include "timing/stopwatch.cuh"
#include "timing/workload.cuh"

namespace batchol::bench {

inline constexpr int touch_threads = 256;
inline constexpr int touch_depth = 8;

/// Negates the lower triangles of packed matrices. Each thread has `touch_depth` loads in flight.
template <Scalar T>
__global__ void __launch_bounds__(touch_threads) touch_triangles(T* data, int n, std::int64_t elements) {
  const std::int64_t first = std::int64_t{blockIdx.x} * touch_threads * touch_depth + threadIdx.x;
  const auto within_item = static_cast<unsigned>(first % (std::int64_t{n} * n));
  int row = static_cast<int>(within_item % n);
  int col = static_cast<int>(within_item / n);
  T values[touch_depth];
  bool lower[touch_depth];
#pragma unroll
  for (int e = 0; e < touch_depth; ++e) {
    lower[e] = row >= col && first + e * touch_threads < elements;
    if (lower[e]) values[e] = data[first + e * touch_threads];
    row += touch_threads % n;
    col += touch_threads / n % n + (row >= n ? 1 : 0);
    row -= row >= n ? n : 0;
    col -= col >= n ? n : 0;
  }
#pragma unroll
  for (int e = 0; e < touch_depth; ++e) {
    if (lower[e]) data[first + e * touch_threads] = -values[e];
  }
}

template <Scalar T>
void touch(const Batch<T>& a) {
  const std::int64_t elements = a.count() * a.stride();
  launch<touch_triangles<T>>(
      "touch", {.blocks = detail::ceil_div(elements, touch_threads * touch_depth), .threads = touch_threads},
      a[0].data(), static_cast<int>(a.rows()), elements);
}

/// The flops in a microsecond of cuBLAS's GEMM of order 8192, in full precision.
template <RealScalar R>
double gemm_rate(const tools::Stopwatch& stopwatch) {
  constexpr int n = 8192;
  const detail::Cublas cublas(cudaStreamLegacy);
  tools::Workload<tools::PotrfRecipe, R> workload;
  workload.prepare({.n = n, .count = 2});
  workload.restore();
  const R* a = workload.operands().a[0].data();
  R* c = workload.operands().a[1].data();
  const R one = 1;
  const R zero = 0;
  std::vector<double> times(4);
  for (double& time : times) {
    time = stopwatch.time([&] {
      const auto gemm = detail::routine_for<R>(cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm);
      detail::check_cublas(gemm(cublas.handle(), CUBLAS_OP_N, CUBLAS_OP_T, n, n, n, &one, a, n, a, n, &zero, c, n),
                           "GEMM");
    });
  }
  return 2.0 * n * n * n / tools::median(times);
}

}  // namespace batchol::bench
