// A small lower triangle in shared memory, row after row.
#pragma once

#include <batchol/arch/async_copy.cuh>
#include <batchol/base/callable.hpp>
#include <batchol/base/integer.hpp>
#include <batchol/core/matrix.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/core/strided.hpp>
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

  /// `groups` of at least `n` lanes start to copy a matrix's triangle; see `arch::wait_for_copies`.
  template <Element E>
  __device__ __forceinline__ void fetch(Strided<E> matrix, int n, int lane, Team groups = {0, 1}) {
    for_each_element<Order>(matrix, n, lane, groups, [&](int row, int col, const T& stored) {
      if (row >= col + (matrix.unit ? 1 : 0)) arch::copy_async(&(*this)(row, col), &stored);
    });
    if (matrix.unit && lane < n && lane % groups.size == groups.rank) (*this)(lane, lane) = 1;
  }

  /// A group of `Lanes` lanes copies the triangle to a matrix and, if `mirrored`, its conjugate to the other triangle.
  template <int Lanes = Order>
  __device__ __forceinline__ void store(Strided<T> matrix, int n, int lane, bool mirrored) const {
    for_each_element<Lanes>(matrix, n, lane, {0, 1}, [&](int row, int col, T& stored) {
      if (row >= col + (matrix.unit ? 1 : 0)) stored = (*this)(row, col);
      if (row < col && mirrored) stored = conjugate((*this)(col, row));
    });
  }

 private:
  template <int Lanes, Element E, Callable<int, int, E&> Visit>
  __device__ __forceinline__ static void for_each_element(Strided<E> matrix, int n, int lane, Team groups,
                                                          Visit visit) {
    const Strided<E> lines = matrix.as_lines();
#pragma unroll
    for (int first = 0; first < Order; first += Lanes) {
      const int along = first + lane;
      if (along >= n) return;
      E* element = &lines(along, groups.rank);
#pragma unroll 4
      for (int line = groups.rank; line < n; line += groups.size, element += groups.size * lines.col_stride) {
        visit(matrix.down ? along : line, matrix.down ? line : along, *element);
      }
    }
  }

  T elements_[(ceil_div(Order * (Order + 1) / 2, widest_load<T>) | 1) * widest_load<T>];
};

}  // namespace batchol::detail
