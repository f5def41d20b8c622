// Stands in for CUB's block reduction. As there, the storage may not be used again before a barrier.
#pragma once

#include <array>

namespace cub {

// NOLINTBEGIN(readability-identifier-naming)
template <class T, int Threads>
class BlockReduce {
 public:
  using TempStorage = std::array<T, Threads>;

  explicit BlockReduce(TempStorage& storage) : storage_(storage) {}

  /// Over the first `valid` threads. Only thread 0 gets the result.
  template <class Combine>
  T Reduce(T value, Combine combine, int valid) {
    storage_[threadIdx.x] = value;
    __syncthreads();
    for (int thread = 1; threadIdx.x == 0 && thread < valid; ++thread) value = combine(value, storage_[thread]);
    return value;
  }

  T Sum(T value) {
    return Reduce(value, [](T x, T y) { return x + y; }, Threads);
  }

 private:
  TempStorage& storage_;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace cub
