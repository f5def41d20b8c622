// A small lower triangle in shared memory, row after row.
#pragma once

#include <batchol/arch/async_copy.cuh>
#include <batchol/core/integer.hpp>
#include <batchol/core/matrix.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// Triangular numbers differ modulo any power of two, so lanes meet no bank conflict along a row or down a column.
/// The size is an odd multiple of 16 bytes, which puts neighbouring triangles in different banks.
template <Scalar T, int Order>
class alignas(16) PackedTriangle {
 public:
  __device__ __forceinline__ T& operator()(unsigned row, unsigned col) { return elements_[row * (row + 1) / 2 + col]; }
  __device__ __forceinline__ T operator()(unsigned row, unsigned col) const {
    return elements_[row * (row + 1) / 2 + col];
  }

  /// Groups of `Order` lanes start to copy a matrix's triangle; see `arch::wait_for_copies`.
  __device__ __forceinline__ void fetch(Matrix<const T> matrix, int n, Team groups) {
    for_each_element<Order>(matrix, n, groups, [&](int row, int col, const T& stored) {
      if (row >= col) arch::copy_async(&(*this)(row, col), &stored);
    });
  }

  /// A group of `Lanes` lanes copies the triangle to a matrix and, if `mirrored`, its conjugate to the other triangle.
  template <int Lanes = Order>
  __device__ __forceinline__ void store(Matrix<T> matrix, int n, bool mirrored) const {
    for_each_element<Lanes>(matrix, n, {0, 1}, [&](int row, int col, T& stored) {
      if (row >= col) stored = (*this)(row, col);
      if (row < col && mirrored) stored = conjugate((*this)(col, row));
    });
  }

 private:
  template <int Lanes, Element E, class Visit>
  __device__ __forceinline__ static void for_each_element(Matrix<E> matrix, int n, Team groups, Visit visit) {
    const bool down = matrix.layout() == Layout::col_major;
#pragma unroll
    for (int first = 0; first < Order; first += Lanes) {
      const int along = first + lane_index() % Lanes;
      if (along >= n) return;
      E* element = matrix.data() + along * matrix.step() + groups.rank * matrix.ld();
#pragma unroll 4
      for (int line = groups.rank; line < n; line += groups.size, element += groups.size * matrix.ld()) {
        visit(down ? along : line, down ? line : along, *element);
      }
    }
  }

  T elements_[(ceil_div(Order * (Order + 1) / 2, widest_load<T>) | 1) * widest_load<T>];
};

}  // namespace batchol::detail
