// Failed items' results become NaN, for callers that cannot wait for `info`.
#pragma once

#include <concepts>
#include <cstdint>

#include <cuda/std/limits>

#include "call.cuh"

namespace batchol::python {

/// Which codes tell of a failure: those of an `info` that are not 0, or those of a rank that are negative.
enum class Failure : std::uint8_t { nonzero, negative };

template <Scalar T>
struct Marking {
  Batch<T> result;
  const int* codes;
  std::int64_t items_for_each_code;
  Failure failure;
  Mark mark;

  __host__ __device__ bool failed(std::int64_t item) const {
    if (item >= result.count()) return false;
    const int code = codes[item / items_for_each_code];
    return failure == Failure::negative ? code < 0 : code != 0;
  }

  /// Marks every `step`-th element of the item, from `first` on.
  __host__ __device__ void apply(std::int64_t item, int first, int step) const {
    for (std::int64_t element = first; element < result.rows() * result.cols(); element += step) {
      const std::int64_t row = element / result.cols();
      const std::int64_t col = element % result.cols();
      if ((mark == Mark::lower && row < col) || (mark == Mark::upper && row > col)) continue;
      result[item](row, col) = cuda::std::numeric_limits<Real<T>>::quiet_NaN();
    }
  }
};

inline constexpr int marking_threads = 128;

/// A block looks at an item for each thread. Failures are rare, and it marks them one after another.
template <Scalar T>
__global__ void mark_items(Marking<T> marking) {
  const std::int64_t first = std::int64_t{blockIdx.x} * marking_threads;
  if (__syncthreads_or(marking.failed(first + threadIdx.x)) == 0) return;
  for (std::int64_t item = first; item < first + marking_threads; ++item) {
    if (marking.failed(item)) marking.apply(item, static_cast<int>(threadIdx.x), marking_threads);
  }
}

/// Marks a result, by the codes in the call's last operand.
template <Policy P, Scalar T>
void mark_result(const Call<T>& call, const Batch<T>& result, Mark mark, Failure failure) {
  const Marking<T> marking{result, call.info(), result.count() / call.count(), failure, mark};
  if constexpr (std::same_as<P, Host>) {
    for (std::int64_t item = 0; item < result.count(); ++item) {
      if (marking.failed(item)) marking.apply(item, 0, 1);
    }
  } else if (result.count() > 0) {
    const std::int64_t blocks = (result.count() + marking_threads - 1) / marking_threads;
    launch<mark_items<T>>("batchol::python/mark_failures",
                          {.blocks = blocks, .threads = marking_threads, .stream = call.with_common().stream}, marking);
  }
}

/// Marks the results that the plan asks for.
template <Policy P, Scalar T>
void mark_failures(const Call<T>& call) {
  for (int index = 0; index < most_operands; ++index) {
    if (const Mark mark = call.operand(index).mark; mark != Mark::none) {
      mark_result<P>(call, call.matrices(index), mark, Failure::nonzero);
    }
  }
}

}  // namespace batchol::python
