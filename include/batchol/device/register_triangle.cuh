// A small matrix's lower triangle, held in the registers of a group of lanes.
#pragma once

#include <batchol/arch/hints.cuh>
#include <batchol/core/batch.hpp>
#include <batchol/core/integer.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/device/lane_rows.cuh>
#include <batchol/device/warp.cuh>

namespace batchol::detail {

/// A lower triangle of order at most `Order`, a row or a few in each of `Lanes` lanes. The whole warp calls each
/// method, each group of lanes for its own matrix.
template <Scalar T, int Lanes, int Order>
  requires(warp_size % Lanes == 0)
class RegisterTriangle {
 public:
  /// The elements of shared memory that a group needs, in whole 16 bytes. The spare 16 put groups in different banks.
  __host__ __device__ static constexpr int shared_elements(Layout layout) {
    constexpr int piece = 16 / sizeof(T);
    constexpr int to_factor = sizeof(ColumnExchange<T, Order>) / sizeof(T) + piece;
    constexpr int to_transpose = round_up(Lanes * (Lanes + 1), piece);
    return layout == Layout::row_major && to_transpose > to_factor ? to_transpose : to_factor;
  }

  __device__ __forceinline__ RegisterTriangle(Matrix<T> matrix, int n, T* shared)
      : matrix_(matrix), n_(n), shared_(shared) {}

  __device__ __forceinline__ void load() {
    const auto read = [](T& held, const T& stored) { held = stored; };
    if (matrix_.layout() == Layout::col_major) {
      for_each_element<Layout::col_major>(read);
    } else {
      for_each_element<Layout::row_major>(read);
      transpose_blocks();
    }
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

  /// Leaves the registers in no useful order.
  __device__ __forceinline__ void store() {
    const auto write = [](const T& held, T& stored) { stored = held; };
    if (matrix_.layout() == Layout::col_major) {
      for_each_element<Layout::col_major>(write);
    } else {
      transpose_blocks();
      for_each_element<Layout::row_major>(write);
    }
  }

 private:
  static constexpr int slots = ceil_div(Order, Lanes);

  /// Pairs registers with memory so that lanes run along memory. Row-major blocks thus arrive transposed.
  template <Layout Stored, class Visit>
  __device__ __forceinline__ void for_each_element(Visit visit) {
    constexpr bool down = Stored == Layout::col_major;
    const int lane = lane_index() % Lanes;
    T* line_start = arch::in_global(matrix_.data()) + lane;
#pragma unroll
    for (int line = 0; line < Order; ++line, line_start += matrix_.ld()) {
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
  Matrix<T> matrix_;
  int n_;
  T* shared_;
};

}  // namespace batchol::detail
