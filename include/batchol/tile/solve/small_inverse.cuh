// The inverse of a small triangle in shared memory, and its product with its adjoint, with rows in registers.
#pragma once

#include <batchol/base/integer.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/layout/packed_triangle.cuh>

namespace batchol::detail {

/// The rows `lane`, `lane + Lanes`, ... of a result of order `n`. The `Lanes` threads of a matrix all read the same
/// elements of it, and need a barrier between any two methods.
template <Scalar T, int Order, int Lanes = Order>
class InverseRows {
  using Triangle = PackedTriangle<T, Order>;

 public:
  __device__ __forceinline__ InverseRows(int n, int lane) : n_(n), lane_(lane) {}

  /// Puts reciprocals on the diagonal of L.
  __device__ __forceinline__ void invert_diagonal(Triangle& l) const {
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) {
      if (row(slot) < n_) l(row(slot), row(slot)) = Divisor<T>::of(l(row(slot), row(slot))).divide(T(1));
    }
  }

  /// Then the rows become those of W = L^-1, from W L = I.
  __device__ __forceinline__ void invert(const Triangle& l) {
    for_each([](int own, int col, T& x) { x = T(col == own ? 1 : 0); });
#pragma unroll
    for (int k = Order - 1; k >= 0; --k) {
      if (k >= n_) continue;
#pragma unroll
      for (int slot = 0; slot < slots; ++slot) {
        if (k >= (slot + 1) * Lanes) continue;
        x_[slot][k] = times(x_[slot][k], l(k, k));
#pragma unroll
        for (int col = 0; col < k; ++col)
          x_[slot][col] = minus_product(x_[slot][col], x_[slot][k], conjugate(l(k, col)));
      }
    }
  }

  /// The rows become those of the lower triangle of W^H W.
  __device__ __forceinline__ void multiply(const Triangle& w) {
    for_each([](int /*own*/, int /*col*/, T& x) { x = T(0); });
#pragma unroll
    for (int k = Order - 1; k >= 0; --k) {
      if (k >= n_) continue;
#pragma unroll
      for (int slot = 0; slot < slots; ++slot) {
        if (k < slot * Lanes) continue;
        const T own = k >= row(slot) ? w(k, row(slot)) : T(0);
#pragma unroll
        for (int col = 0; col <= k; ++col) {
          if (col < (slot + 1) * Lanes) x_[slot][col] = plus_product(x_[slot][col], w(k, col), own);
        }
      }
    }
    for_each([](int own, int col, T& x) { x = col == own ? T(real_part(x)) : x; });
  }

  __device__ __forceinline__ void copy_to(Triangle& triangle) {
    for_each([&](int own, int col, const T& x) {
      if (col <= own && own < n_) triangle(own, col) = x;
    });
  }

  /// Calls `visit(row, col, element)` for all that may lie in the triangle.
  template <Callable<int, int, T&> Visit>
  __device__ __forceinline__ void for_each(Visit visit) {
#pragma unroll
    for (int e = 0; e < slots * Order; ++e) {
      if (e % Order < (e / Order + 1) * Lanes) visit(row(e / Order), e % Order, x_[e / Order][e % Order]);
    }
  }

 private:
  static constexpr int slots = ceil_div(Order, Lanes);

  __device__ __forceinline__ int row(int slot) const { return slot * Lanes + lane_; }

  T x_[slots][Order];
  int n_, lane_;
};

/// The threads of a matrix replace L by W = L^-1 and then, if it `multiplies`, by the lower triangle of W^H W. Each
/// step ends in `barrier()`.
template <int Lanes, Scalar T, int Order, Callable<> Barrier>
__device__ __forceinline__ void invert_small(PackedTriangle<T, Order>& l, int n, int lane, bool multiplies,
                                             Barrier barrier) {
  InverseRows<T, Order, Lanes> rows(n, lane);
  const auto replace = [&] {
    barrier();
    rows.copy_to(l);
    barrier();
  };
  rows.invert_diagonal(l);
  barrier();
  rows.invert(l);
  replace();
  if (!multiplies) return;
  rows.multiply(l);
  replace();
}

}  // namespace batchol::detail
