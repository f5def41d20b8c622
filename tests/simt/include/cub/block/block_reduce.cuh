// Stands in for CUB's block reduction. As there, the storage may not be used again before a barrier.
#pragma once

#include <array>
#include <bit>

namespace cub {

// NOLINTBEGIN(readability-identifier-naming)
enum BlockReduceAlgorithm : char { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_WARP_REDUCTIONS };

template <class T, int Threads, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS>
class BlockReduce {
 public:
  using TempStorage = std::array<std::array<char, sizeof(T)>, Threads>;

  explicit BlockReduce(TempStorage& storage) : storage_(storage) {}

  /// Only thread 0 gets the result.
  template <class Combine>
  T Reduce(T value, Combine combine) {
    storage_[threadIdx.x] = std::bit_cast<typename TempStorage::value_type>(value);
    __syncthreads();
    for (int thread = 1; threadIdx.x == 0 && thread < Threads; ++thread)
      value = combine(value, std::bit_cast<T>(storage_[thread]));
    return value;
  }

  T Sum(T value) {
    return Reduce(value, [](T x, T y) { return x + y; });
  }

 private:
  TempStorage& storage_;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace cub
