// Cholesky for a block, in shared memory.
#pragma once

#include <batchol/device/block_factor.cuh>
#include <batchol/device/element_source.cuh>

namespace batchol::device {

/// A matrix of order at most `N`, and then its lower factor L, held by a one-dimensional block of whole warps, however
/// many. The whole block calls each method. Each but `logdet` starts and ends in a barrier.
template <Scalar T, int N>
  requires(N >= 1 && N <= 512)
class BlockCholesky : public detail::BlockFactor<T, N> {
  using Triangle = detail::Panel<T, true>;

  __host__ __device__ static constexpr int padded(int n) { return detail::round_up(n, detail::strip_width); }

  static constexpr int capacity = detail::round_up(N, detail::strip_width);

 public:
  /// In shared memory. It holds the factor, so it must outlive the object.
  struct alignas(16) TempStorage {
    std::byte bytes[Triangle::bytes(capacity, capacity)];
  };

  __device__ __forceinline__ explicit BlockCholesky(TempStorage& storage, int n = N)
      : detail::BlockFactor<T, N>(Triangle(reinterpret_cast<T*>(storage.bytes), padded(n), padded(n)), n) {}

  /// Factors the matrix whose lower triangle `a(row, col)` gives, and returns its `info` to every thread.
  template <ElementSource<T> Source>
  __device__ __forceinline__ int potrf(Source a) {
    load_factor(a);
    detail::factor_panel(this->triangle(), padded(this->order()), padded(this->order()));
    return this->info();
  }

  /// Takes a lower triangle that is already a factor.
  template <ElementSource<T> Source>
  __device__ __forceinline__ void load_factor(Source l) {
    this->for_each_element([&](int row, int col, T& held) { held = T(l(row, col)); });
  }
};

}  // namespace batchol::device
