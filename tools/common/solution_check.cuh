// Checks M X = B on the device, for any of the library's solves and inverses.
#pragma once

#include <algorithm>
#include <cstdint>

#include <cub/block/block_reduce.cuh>

#include "common/potrf_workload.cuh"

namespace batchol::tools {

/// How a batch's memory stands for matrices.
enum class Form { whole, lower, hermitian, identity };

template <Scalar T>
struct Operator {
  Batch<const T> stored;
  Form form;

  __device__ Wide<T> operator()(std::int64_t item, int row, int col) const {
    if (form == Form::identity) return row == col ? 1 : 0;
    if (form == Form::whole || row >= col) return Wide<T>(stored[item](row, col));
    return form == Form::lower ? Wide<T>(0) : detail::conjugate(Wide<T>(stored[item](col, row)));
  }
};

/// Counts the items for which |(M X - B) s|, for a vector s of random signs, exceeds some roundoffs of |M|_F |X|_F. The
/// bound leaves room for this check's own rounding.
template <Scalar T>
__global__ void __launch_bounds__(workload_threads)
    count_wrong_solutions(Operator<T> m, Operator<T> x, Operator<T> b, std::int64_t step, Wide<T>* work,
                          unsigned* wrong) {
  using Reduce = cub::BlockReduce<double, workload_threads>;
  __shared__ typename Reduce::TempStorage storage;
  const auto total = [&](double part) {
    __syncthreads();
    return Reduce(storage).Sum(part);
  };
  const int n = static_cast<int>(x.stored.rows());
  const int cols = static_cast<int>(x.stored.cols());
  const double bound = (10 + sqrt(static_cast<double>(cols))) * cuda::std::numeric_limits<Real<T>>::epsilon() / 2;
  Wide<T>* y = work + std::int64_t{blockIdx.x} * n;

  for (std::int64_t item = x.stored.count() - 1 - blockIdx.x * step; item >= 0; item -= gridDim.x * step) {
    double x_squares = 0;
    double m_squares = 0;
    double residual_squares = 0;
    const auto row_times = [&](const Operator<T>& matrix, int row, int length, double& squares, auto vector) {
      Wide<T> sum = 0;
#pragma unroll 4
      for (int k = 0; k < length; ++k) {
        const Wide<T> element = matrix(item, row, k);
        sum += element * vector(k);
        squares += squared(element);
      }
      return sum;
    };
    for (int i = static_cast<int>(threadIdx.x); i < n; i += workload_threads)
      y[i] = row_times(x, i, cols, x_squares, random_sign);
    x_squares = total(x_squares);
    for (int i = static_cast<int>(threadIdx.x); i < n; i += workload_threads) {
      double unused = 0;
      residual_squares += squared(row_times(m, i, n, m_squares, [&](int k) { return y[k]; }) -
                                  row_times(b, i, cols, unused, random_sign));
    }
    m_squares = total(m_squares);
    residual_squares = total(residual_squares);
    const double allowed = bound * bound * m_squares * x_squares;
    if (threadIdx.x == 0 && !(residual_squares <= allowed && detail::is_finite(allowed))) atomicAdd(wrong, 1U);
  }
}

template <Scalar T>
class SolutionCheck {
 public:
  /// Whether M X = B for all items, or about `sample` of them, evenly spread and ending in the last.
  [[nodiscard]] bool holds(Operator<T> m, Operator<T> x, Operator<T> b, std::int64_t sample) {
    const std::int64_t count = x.stored.count();
    const std::int64_t blocks = std::min<std::int64_t>(count, 2048);
    work_.reserve(blocks * x.stored.rows());
    check_cuda(cudaMemsetAsync(wrong_.get(), 0, sizeof(unsigned)), "clearing a counter");
    launch<count_wrong_solutions<T>>("check", {.blocks = blocks, .threads = workload_threads}, m, x, b,
                                     std::max<std::int64_t>(count / sample, 1) | 1, work_.get(), wrong_.get());
    return wrong_.download()[0] == 0;
  }

 private:
  DeviceArray<Wide<T>> work_;
  DeviceArray<unsigned> wrong_{1};
};

}  // namespace batchol::tools
