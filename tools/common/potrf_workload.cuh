// A batch to time potrf on: made, restored and checked on the device.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <cub/block/block_reduce.cuh>

#include <batchol/core/checks.hpp>
#include <batchol/core/views.hpp>
#include <batchol/runtime/launch.cuh>

#include "common/covariance.hpp"
#include "common/device_array.hpp"

namespace batchol::tools {

inline constexpr int workload_threads = 256;

template <Scalar T>
using Wide = std::conditional_t<RealScalar<T>, double, cuda::std::complex<double>>;

__device__ inline double random_sign(unsigned i) { return (i * i * 0x9E3779B1U >> 31) != 0 ? 1.0 : -1.0; }

template <Scalar T>
__device__ double squared(T z) {
  return detail::real_part(z * detail::conjugate(z));
}

template <Scalar T>
__global__ void fill_covariances(Batch<T> a) {
  const int n = static_cast<int>(a.rows());
  const std::int64_t warps = std::int64_t{gridDim.x} * workload_threads / 32;
  for (std::int64_t line = (blockIdx.x * workload_threads + threadIdx.x) / 32; line < a.count() * n; line += warps) {
    const std::int64_t item = line / n;
    const std::int64_t col = line % n;
    const int order = a.order(item);
    for (std::int64_t row = threadIdx.x % 32; row < order && col < order; row += 32)
      a[item](row, col) = covariance<T>(n, item, row, col);
  }
}

/// Counts the items whose `info` is not 0, or whose L L^H is not A.
///
/// For a vector x of random signs, |(L L^H - A) x| estimates the Frobenius norm of the difference in O(n^2) work. The
/// bound leaves room for this check's own rounding, and none for a wrong element or for TF32.
template <Scalar T, int Threads>
__global__ void __launch_bounds__(Threads)
    count_wrong_factors(Batch<T> a, Batch<T> l, const int* info, std::int64_t step, Wide<T>* work, unsigned* wrong) {
  using Reduce = cub::BlockReduce<double, Threads>;
  __shared__ typename Reduce::TempStorage storage;
  const int n = static_cast<int>(a.rows());
  const double bound = (30 + 2 * sqrt(static_cast<double>(n))) * cuda::std::numeric_limits<Real<T>>::epsilon() / 2;
  Wide<T>* y = work + std::int64_t{blockIdx.x} * n;

  for (std::int64_t item = a.count() - 1 - blockIdx.x * step; item >= 0; item -= gridDim.x * step) {
    const Matrix<T> matrix = a[item];
    const Matrix<T> factor = l[item];
    for (int j = static_cast<int>(threadIdx.x); j < n; j += Threads) {
      Wide<T> sum = 0;
#pragma unroll 8
      for (int i = j; i < n; ++i) sum += detail::conjugate(Wide<T>(factor(i, j))) * random_sign(i);
      y[j] = sum;
    }
    __syncthreads();
    double excess = 0;
    for (int i = static_cast<int>(threadIdx.x); i < n; i += Threads) {
      Wide<T> residual = 0;
#pragma unroll 8
      for (int j = 0; j < n; ++j) {
        const Wide<T> element(matrix(i, j));
        residual += (j <= i ? Wide<T>(factor(i, j)) * y[j] : Wide<T>(0)) - element * random_sign(j);
        excess -= bound * bound * squared(element);
      }
      excess += squared(residual);
    }
    excess = Reduce(storage).Sum(excess);
    if (threadIdx.x == 0 && !(excess <= 0 && info[item] == 0)) atomicAdd(wrong, 1U);
    __syncthreads();
  }
}

/// Column-major matrices with no gaps, one after another or `mingled`, with the batch index fastest.
template <Scalar T>
Batch<T> packed(T* data, const Shape& shape, bool mingled) {
  return mingled ? interleaved(data, shape) : col_major(data, shape);
}

/// Departures from packed storage, in elements.
struct Padding {
  /// Added to `ld`.
  int column = 0;
  /// Before the first item.
  int start = 0;
  /// In place of those, the batch index runs fastest.
  bool interleaved = false;

  bool operator==(const Padding&) const = default;
};

/// Column-major covariance matrices, with both triangles filled.
template <Scalar T>
class PotrfWorkload {
 public:
  void prepare(std::int64_t n, std::int64_t count, Uplo uplo, Padding padding = {}) {
    const bool same_matrices =
        n == n_ && padding == padding_ && (padding.interleaved ? count == filled_ : count <= filled_);
    n_ = n;
    count_ = count;
    uplo_ = uplo;
    padding_ = padding;
    if (same_matrices) return;
    filled_ = 0;
    original_.reserve(elements());
    matrices_.reserve(elements());
    info_.reserve(count);
    work_.reserve(blocks * n);
    launch<fill_covariances<T>>("fill", {.blocks = blocks, .threads = workload_threads}, view(original_.get()));
    filled_ = count;
  }

  [[nodiscard]] Batch<T> original() const { return view(original_.get()); }
  [[nodiscard]] Batch<T> matrices() const { return view(matrices_.get()); }
  [[nodiscard]] int* info() const { return info_.get(); }
  [[nodiscard]] Uplo uplo() const { return uplo_; }

  /// Puts the input back, and spoils `info`.
  void restore() const {
    const std::size_t bytes = sizeof(T) * elements();
    check_cuda(cudaMemcpyAsync(matrices_.get(), original_.get(), bytes, cudaMemcpyDeviceToDevice), "restoring input");
    check_cuda(cudaMemsetAsync(info(), 0xff, sizeof(int) * count_), "spoiling info");
  }

  /// Whether the factors are right: all, or about `sample` of them, evenly spread and ending in the last.
  [[nodiscard]] bool is_right(std::int64_t sample = std::numeric_limits<std::int64_t>::max()) const {
    check_cuda(cudaMemsetAsync(wrong_.get(), 0, sizeof(unsigned)), "clearing a counter");
    const std::int64_t step = std::max<std::int64_t>(count_ / sample, 1) | 1;
    const auto check = [&]<int Threads>() {
      launch<count_wrong_factors<T, Threads>>(
          "check", {.blocks = std::min(blocks, count_), .threads = Threads}, detail::lower_view(original(), uplo_),
          detail::lower_view(matrices(), uplo_), info(), step, work_.get(), wrong_.get());
    };
    n_ > workload_threads ? check.template operator()<1024>() : check.template operator()<workload_threads>();
    return wrong_.download()[0] == 0;
  }

 private:
  static constexpr std::int64_t blocks = 2048;

  [[nodiscard]] Shape shape() const { return {.rows = n_, .cols = n_, .count = count_, .ld = n_ + padding_.column}; }
  [[nodiscard]] Batch<T> view(T* data) const {
    return padding_.interleaved ? interleaved(data, {.rows = n_, .cols = n_, .count = count_})
                                : col_major(data + padding_.start, shape());
  }
  [[nodiscard]] std::size_t elements() const {
    return padding_.start + count_ * col_major(static_cast<T*>(nullptr), shape()).stride();
  }

  Padding padding_;
  std::int64_t n_ = 0, count_ = 0, filled_ = 0;
  Uplo uplo_ = Uplo::lower;
  DeviceArray<T> original_, matrices_;
  DeviceArray<int> info_;
  DeviceArray<Wide<T>> work_;
  DeviceArray<unsigned> wrong_{1};
};

}  // namespace batchol::tools
