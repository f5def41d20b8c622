// A failed item that the loss leaves out gets the gradient zero, where arithmetic on its factor gives NaN.
#pragma once

#include <concepts>
#include <cstdint>

#include <cuda/std/cmath>
#include <cuda/std/complex>

#include "call.cuh"

namespace batchol::python {

/// The gradients of factors, and of their matrices. The functions take every `step`-th element, from `first` on.
template <Scalar T>
struct Gradients {
  Batch<T> of_factor;
  Batch<T> of_matrix;
  Uplo uplo;

  /// The first element depends on all of the factor, so it shows a NaN anywhere in that.
  __host__ __device__ bool failed(std::int64_t item) const {
    if (item >= of_matrix.count()) return false;
    const T corner = of_matrix[item](0, 0);
    return cuda::std::isnan(cuda::std::real(corner));
  }

  __host__ __device__ bool used(std::int64_t item, int first, int step) const {
    const std::int64_t n = of_factor.rows();
    for (std::int64_t element = first; element < n * n; element += step) {
      const std::int64_t row = element / n;
      const std::int64_t col = element % n;
      if (uplo == Uplo::lower ? row < col : row > col) continue;
      if (const T value = of_factor[item](row, col); value != T{}) return true;
    }
    return false;
  }

  __host__ __device__ void clear(std::int64_t item, int first, int step) const {
    const std::int64_t n = of_matrix.rows();
    for (std::int64_t element = first; element < n * n; element += step) {
      of_matrix[item](element / n, element % n) = T{};
    }
  }
};

inline constexpr int clearing_threads = 128;

/// A block looks at an item for each thread. Failures are rare, and it takes them one after another.
template <Scalar T>
__global__ void clear_items(Gradients<T> gradients) {
  __shared__ bool failed[clearing_threads];
  const int thread = static_cast<int>(threadIdx.x);
  const std::int64_t first = std::int64_t{blockIdx.x} * clearing_threads;
  failed[thread] = gradients.failed(first + thread);
  if (__syncthreads_or(static_cast<int>(failed[thread])) == 0) return;
  for (int index = 0; index < clearing_threads; ++index) {
    if (!failed[index]) continue;
    const bool used = gradients.used(first + index, thread, clearing_threads);
    if (__syncthreads_or(static_cast<int>(used)) == 0) gradients.clear(first + index, thread, clearing_threads);
  }
}

template <Policy P, Scalar T>
void clear_unused(const Gradients<T>& gradients, const Options& options) {
  if (gradients.of_matrix.rows() == 0) return;
  const std::int64_t count = gradients.of_matrix.count();
  if constexpr (std::same_as<P, Host>) {
    for (std::int64_t item = 0; item < count; ++item) {
      if (gradients.failed(item) && !gradients.used(item, 0, 1)) gradients.clear(item, 0, 1);
    }
  } else {
    const std::int64_t blocks = (count + clearing_threads - 1) / clearing_threads;
    launch<clear_items<T>>("batchol::python/clear_unused",
                           {.blocks = blocks, .threads = clearing_threads, .stream = options.stream}, gradients);
  }
}

}  // namespace batchol::python
