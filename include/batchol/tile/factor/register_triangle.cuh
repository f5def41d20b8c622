// A small matrix's lower triangle, held in the registers of a group of lanes.
#pragma once

#include <batchol/arch/hints.cuh>
#include <batchol/base/integer.hpp>
#include <batchol/core/matrix.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/numerics/shift.hpp>
#include <batchol/tile/factor/lane_rows.cuh>
#include <batchol/tile/layout/packed_triangle.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// A lower triangle of order at most `Order`, a row or a few in each of `Lanes` lanes. The whole warp calls each
/// method, each group of lanes for its own matrix.
template <Scalar T, int Lanes, int Order>
  requires(warp_size % Lanes == 0)
class RegisterTriangle {
 public:
  /// The elements of shared memory that a group needs, in whole 16 bytes. The spare 16 put groups in different banks.
  __host__ __device__ static constexpr int shared_elements(bool any_row_major) {
    constexpr int to_factor = sizeof(ColumnExchange<T, Order>) / sizeof(T) + widest_load<T>;
    constexpr int to_transpose = round_up(Lanes * (Lanes + 1), widest_load<T>);
    return any_row_major && to_transpose > to_factor ? to_transpose : to_factor;
  }

  __device__ __forceinline__ RegisterTriangle(int n, T* shared) : n_(n), shared_(shared) {}

  /// Here and in `store`, the matrix's `step` must be 1.
  __device__ __forceinline__ void load(Matrix<const T> matrix) {
    const auto read = [](T& held, const T& stored) { held = stored; };
    if (matrix.layout() == Layout::col_major) {
      for_each_element<Layout::col_major>(matrix, read);
      __syncwarp();  // or the compiler puts off the last loads until their columns' turn, and then waits for memory
    } else {
      for_each_element<Layout::row_major>(matrix, read);
      transpose_blocks();
    }
  }

  /// Loads from `source(row, col)`.
  template <class Source>
  __device__ __forceinline__ void generate(Source& source) {
    for_each_held([&](int row, int col, T& held) {
      if (row < n_) held = T(source(row, col));
    });
    __syncwarp();
  }

  __device__ __forceinline__ void shift_diagonal(Shift<Real<T>> shift) {
    for_each_held([&](int row, int col, T& held) {
      if (row == col) held = shift(real_part(held));
    });
  }

  /// Returns 0, or the 1-based index of the first bad pivot.
  __device__ __forceinline__ int factor() {
    int good = 0;
    factor_lane_rows<Lanes, Order>(x_, *reinterpret_cast<ColumnExchange<T, Order>*>(shared_),
                                   [&](int k, Pivot<Real<T>> pivot) {
                                     if (lane_index() % Lanes == k % Lanes) x_[k / Lanes][k] = pivot.root;
                                     if (pivot.root > 0) good = k + 1;
                                   });
    return good < n_ ? good + 1 : 0;
  }

  __device__ __forceinline__ void copy_to(PackedTriangle<T, Order>& packed) {
    for_each_held([&](int row, int col, const T& held) { packed(row, col) = held; });
    __syncwarp();
  }

  /// Leaves the registers in no useful order.
  __device__ __forceinline__ void store(Matrix<T> matrix) {
    const auto write = [](const T& held, T& stored) { stored = held; };
    if (matrix.layout() == Layout::col_major) {
      for_each_element<Layout::col_major>(matrix, write);
    } else {
      transpose_blocks();
      for_each_element<Layout::row_major>(matrix, write);
    }
  }

 private:
  static constexpr int slots = ceil_div(Order, Lanes);

  /// Visits this lane's elements of the triangle of order `Order`.
  template <class Visit>
  __device__ __forceinline__ void for_each_held(Visit visit) {
#pragma unroll
    for (int col = 0; col < Order; ++col) {
#pragma unroll
      for (int slot = col / Lanes; slot < slots; ++slot) {
        const int row = slot * Lanes + lane_index() % Lanes;
        if (col <= row && row < Order) visit(row, col, x_[slot][col]);
      }
    }
  }

  /// Pairs registers with memory so that lanes run along memory. Row-major blocks thus arrive transposed.
  template <Layout Stored, Element E, class Visit>
  __device__ __forceinline__ void for_each_element(Matrix<E> matrix, Visit visit) {
    constexpr bool down = Stored == Layout::col_major;
    const int lane = lane_index() % Lanes;
    E* line_start = arch::in_global(matrix.data()) + lane;
#pragma unroll
    for (int line = 0; line < Order; ++line, line_start += matrix.ld()) {
#pragma unroll
      for (int block = 0; block < slots; ++block) {
        const int along = block * Lanes + lane;
        if (down && block >= line / Lanes && line <= along && along < n_) {
          visit(x_[block][line], line_start[block * Lanes]);
        }
        if (!down && block <= line / Lanes && along <= line && line < n_) {
          visit(x_[line / Lanes][block * Lanes + line % Lanes], line_start[block * Lanes]);
        }
      }
    }
  }

  /// Transposes each `Lanes` x `Lanes` block. The odd pitch keeps both directions free of bank conflicts.
  __device__ __forceinline__ void transpose_blocks() {
    const int lane = lane_index() % Lanes;
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) {
#pragma unroll
      for (int block = 0; block <= slot; ++block) {
#pragma unroll
        for (int e = 0; e < Lanes; ++e) shared_[e * (Lanes + 1) + lane] = x_[slot][block * Lanes + e];
        __syncwarp();
#pragma unroll
        for (int e = 0; e < Lanes; ++e) x_[slot][block * Lanes + e] = shared_[lane * (Lanes + 1) + e];
        __syncwarp();
      }
    }
  }

  T x_[slots][slots * Lanes] = {};
  int n_;
  T* shared_;
};

}  // namespace batchol::detail
