// Stands in for CUB's warp reduction. The whole warp calls it, and the storage may not be used again before a barrier.
#pragma once

#include <array>
#include <bit>

namespace cub {

// NOLINTBEGIN(readability-identifier-naming)
template <class T, int Lanes>
class WarpReduce {
 public:
  using TempStorage = std::array<std::array<char, sizeof(T)>, Lanes>;

  explicit WarpReduce(TempStorage& storage) : storage_(storage) {}

  /// Only the first of the lanes gets the result.
  template <class Combine>
  T Reduce(T value, Combine combine) {
    const unsigned own = threadIdx.x % Lanes;
    storage_[own] = std::bit_cast<typename TempStorage::value_type>(value);
    __syncwarp();
    for (int lane = 1; own == 0 && lane < Lanes; ++lane) value = combine(value, std::bit_cast<T>(storage_[lane]));
    return value;
  }

 private:
  TempStorage& storage_;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace cub
