// Checks results on the device, in about the time that reading them takes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <cub/block/block_reduce.cuh>

#include <batchol/runtime/launch.cuh>

#include "common/device_array.hpp"
#include "ops/recipe.cuh"

namespace batchol::tools {

inline constexpr int check_threads = 256;

using detail::Wide;

__device__ inline double random_sign(unsigned i) { return (i * i * 0x9E3779B1U >> 31) != 0 ? 1.0 : -1.0; }

template <Scalar T>
__device__ double squared(T z) {
  return detail::real_part(z * detail::conjugate(z));
}

/// Counts the items whose L L^H is not A, which is stored whole.
///
/// For a vector x of random signs, |(L L^H - A) x| estimates the Frobenius norm of the difference in O(n^2) work. The
/// bound leaves room for this check's own rounding, and none for a wrong element or for TF32.
template <Scalar T, int Threads>
__global__ void __launch_bounds__(Threads)
    count_wrong_factors(Batch<const T> a, Batch<const T> l, std::int64_t step, Wide<T>* work, unsigned* wrong) {
  using Reduce = cub::BlockReduce<double, Threads>;
  __shared__ typename Reduce::TempStorage storage;
  const int n = static_cast<int>(a.rows());
  const double bound = (30 + 2 * sqrt(static_cast<double>(n))) * cuda::std::numeric_limits<Real<T>>::epsilon() / 2;
  Wide<T>* y = work + std::int64_t{blockIdx.x} * n;

  for (std::int64_t item = a.count() - 1 - blockIdx.x * step; item >= 0; item -= gridDim.x * step) {
    const Matrix<const T> matrix = a[item];
    const Matrix<const T> factor = l[item];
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
    if (threadIdx.x == 0 && !(excess <= 0)) atomicAdd(wrong, 1U);
    __syncthreads();
  }
}

template <Scalar T>
struct DeviceTerm : Term<T> {
  Uplo uplo;

  __device__ Wide<T> operator()(std::int64_t item, int row, int col) const {
    if (this->form == Form::identity) return row == col ? 1 : 0;
    if (this->form == Form::lower && row < col) return 0;
    const Matrix<const T> matrix = this->stored[this->stored.count() == 1 ? 0 : item];
    const bool as_stored = this->form == Form::whole || (uplo == Uplo::lower ? row >= col : row < col);
    return as_stored ? Wide<T>(matrix(row, col)) : detail::conjugate(Wide<T>(matrix(col, row)));
  }
};

/// Counts the items for which |(M X - B) s|, for a vector s of random signs, exceeds some roundoffs of |M|_F |X|_F. The
/// bound leaves room for this check's own rounding.
template <Scalar T>
__global__ void __launch_bounds__(check_threads)
    count_wrong_solutions(DeviceTerm<T> m, DeviceTerm<T> x, DeviceTerm<T> b, std::int64_t step, Wide<T>* work,
                          unsigned* wrong) {
  using Reduce = cub::BlockReduce<double, check_threads>;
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
    const auto row_times = [&](const DeviceTerm<T>& matrix, int row, int length, double& squares, auto vector) {
      Wide<T> sum = 0;
#pragma unroll 4
      for (int k = 0; k < length; ++k) {
        const Wide<T> element = matrix(item, row, k);
        sum += element * vector(k);
        squares += squared(element);
      }
      return sum;
    };
    for (int i = static_cast<int>(threadIdx.x); i < n; i += check_threads)
      y[i] = row_times(x, i, cols, x_squares, random_sign);
    x_squares = total(x_squares);
    for (int i = static_cast<int>(threadIdx.x); i < n; i += check_threads) {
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

/// Answers a recipe's questions for all items, or for about `sample` of them, evenly spread and ending in the last.
template <Scalar T>
class DeviceJudge {
 public:
  Uplo uplo = Uplo::lower;
  std::int64_t sample = 1;

  /// The timed matrices need no shift.
  bool factors(Batch<const T> a, Batch<const T> l, const double* /*shifts*/ = nullptr) {
    const auto matrices = detail::lower_view(a, uplo);
    const auto lower = detail::lower_view(l, uplo);
    return a.rows() > check_threads
               ? none_wrong<count_wrong_factors<T, 1024>>(l, 1024, matrices, lower)
               : none_wrong<count_wrong_factors<T, check_threads>>(l, check_threads, matrices, lower);
  }

  bool solves(Term<T> m, Term<T> x, Term<T> b) {
    return none_wrong<count_wrong_solutions<T>>(x.stored, check_threads, DeviceTerm<T>{m, uplo}, DeviceTerm<T>{x, uplo},
                                                DeviceTerm<T>{b, uplo});
  }

  bool inverts(Term<T> m, Term<T> x) { return solves(m, x, {x.stored, Form::identity}); }

 private:
  template <auto CountWrong, class... Arguments>
  bool none_wrong(const Batch<const T>& result, int threads, const Arguments&... arguments) {
    const std::int64_t blocks = std::min<std::int64_t>(result.count(), 2048);
    work_.reserve(blocks * result.rows());
    check_cuda(cudaMemsetAsync(wrong_.get(), 0, sizeof(unsigned)), "clearing a counter");
    launch<CountWrong>("check", {.blocks = blocks, .threads = threads}, arguments...,
                       std::max<std::int64_t>(result.count() / sample, 1) | 1, work_.get(), wrong_.get());
    return wrong_.download()[0] == 0;
  }

  DeviceArray<Wide<T>> work_;
  DeviceArray<unsigned> wrong_{1};
};

}  // namespace batchol::tools
