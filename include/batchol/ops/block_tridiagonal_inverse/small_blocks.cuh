// The way back of a selected inverse, for small blocks: a group of threads takes a node, with four elements each.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/base/callable.hpp>
#include <batchol/base/integer.hpp>
#include <batchol/ops/block_tridiagonal_inverse/spec.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A group of threads, and its matrices in shared memory. It has `lanes` threads for each four lines of a block, and at
/// least as many lanes as those are long. The whole block calls each method.
template <Scalar T>
class SmallNode {
 public:
  static constexpr int largest_order = warp_size;
  /// The rows of a product that a thread sums.
  static constexpr int rows = 4;

  static int lanes_for(int n) { return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(n, rows)))); }

  __host__ __device__ static int group_threads(int lanes) { return lanes * lanes / rows; }
  static int block_threads(int lanes) { return std::max(group_threads(lanes), warp_size); }

  /// For a group: a left operand, and for each side G and S(side, node).
  __host__ __device__ static unsigned elements(int lanes, int sides) {
    return lanes * (lanes + rows) * (1 + 2 * sides);
  }

  /// A group that is not `present` goes through the motions.
  __device__ __forceinline__ SmallNode(const SelectedInverse<T>& inverse, std::int64_t system, bool present, int lanes)
      : inverse_(inverse),
        system_(system),
        present_(present),
        n_(inverse.problem.order()),
        lanes_(lanes),
        lane_(thread_index() & (lanes - 1)),
        top_(thread_index() / lanes * rows & (lanes - 1)),
        left_(arch::dynamic_shared<T>() +
              thread_index() / group_threads(lanes) * elements(lanes, inverse.order.sides())) {}

  __device__ __forceinline__ void invert(int node) const {
    const auto exists = [&](Toward side) { return present_ && inverse_.order.neighbour(node, side) != 0; };
    const bool down = inverse_.problem.d.layout() == Layout::col_major;
    T diagonal[rows] = {};
    for_each_own(down, [&](int e, int row, int col) {
      if (present_ && row >= col) diagonal[e] = inverse_.problem.diagonal(system_, node)(row, col);
    });
    for_each_side([&](Toward s) {
      const Strided<T> stored = exists(s) ? strided(inverse_.coupling(system_, node, s)) : Strided<T>{};
      fill(g(s), stored.down, [&](int row, int col) { return exists(s) ? stored(row, col) : T(0); });
    });
    for_each_side([&](Toward s) {
      for_each_side([&](Toward t) {
        const bool both = exists(s) && exists(t);
        const StoredBlock<T> known = both ? inverse_.known(system_, node, s, t) : StoredBlock<T>{};
        fill(left(), known.matrix.down, [&](int row, int col) { return both ? known(row, col) : T(0); });
        multiply(g(t),
                 [&](int row, T sum) { x(s)(row, lane_) = (t == Toward::later ? T(0) : x(s)(row, lane_)) - sum; });
      });
    });
    // The sum takes the place of the first G, which it has read by then.
    const Matrix<T> total = g(Toward::later);
    for_each_side([&](Toward s) {
      fill(left(), true, [&](int row, int col) { return conjugate(g(s)(col, row)); });
      multiply(x(s),
               [&](int row, T sum) { total(row, lane_) = (s == Toward::later ? T(0) : total(row, lane_)) - sum; });
    });
    for_each_own(down, [&](int e, int row, int col) {
      if (present_ && row >= col) inverse_.set_diagonal(system_, node, row, col, diagonal[e] + total(row, col));
    });
    for_each_side([&](Toward s) {
      for_each_own(down, [&](int /*e*/, int row, int col) {
        if (exists(s)) inverse_.set_coupling(system_, node, s, row, col, x(s)(row, col));
      });
    });
    __syncthreads();
  }

 private:
  /// Every lane reads the same rows of the left operand, and its own column of the others.
  __device__ __forceinline__ Matrix<T> left() const { return {left_, lanes_ + rows}; }
  __device__ __forceinline__ Matrix<T> right(int index) const {
    return {left_ + (1 + index) * lanes_ * (lanes_ + rows), lanes_ + 1, Layout::row_major};
  }
  __device__ __forceinline__ Matrix<T> g(Toward side) const { return right(2 * static_cast<int>(side)); }
  __device__ __forceinline__ Matrix<T> x(Toward side) const { return right(2 * static_cast<int>(side) + 1); }

  template <Callable<Toward> Visit>
  __device__ __forceinline__ void for_each_side(Visit visit) const {
#pragma unroll 1
    for (int side = 0; side < inverse_.order.sides(); ++side) visit(static_cast<Toward>(side));
  }

  /// Calls `visit(e, row, col)` for the thread's elements of a block, with the lanes `down` its columns or along its
  /// rows.
  template <Callable<int, int, int> Visit>
  __device__ __forceinline__ void for_each_own(bool down, Visit visit) const {
#pragma unroll
    for (int e = 0; e < rows; ++e) {
      if (const int line = top_ + e; line < n_ && lane_ < n_) visit(e, down ? lane_ : line, down ? line : lane_);
    }
  }

  /// All loads go before the first store. It ends in a barrier.
  template <Callable<int, int> Source>
  __device__ __forceinline__ void fill(Matrix<T> target, bool down, Source source) const {
    T held[rows] = {};
    for_each_own(down, [&](int e, int row, int col) { held[e] = source(row, col); });
    for_each_own(down, [&](int e, int row, int col) { target(row, col) = held[e]; });
    __syncthreads();
  }

  /// Calls `take(row, sum)` for the thread's elements of the left operand times `right`. It ends in a barrier.
  template <Callable<int, T> Take>
  __device__ __forceinline__ void multiply(Matrix<T> right, Take take) const {
    struct alignas(16) Rows {
      T of[rows];
    };
    if (top_ < n_ && lane_ < n_) {
      T sums[rows] = {};
      const T* coefficients = left_ + top_;
      const T* factor = right.data() + lane_;
#pragma unroll 4
      for (int k = 0; k < n_; ++k, coefficients += lanes_ + rows, factor += lanes_ + 1) {
        const Rows column = *reinterpret_cast<const Rows*>(coefficients);
#pragma unroll
        for (int e = 0; e < rows; ++e) sums[e] = plus_product(sums[e], column.of[e], conjugate(*factor));
      }
      for_each_own(false, [&](int e, int row, int /*col*/) { take(row, sums[e]); });
    }
    __syncthreads();
  }

  const SelectedInverse<T>& inverse_;
  std::int64_t system_;
  bool present_;
  int n_, lanes_, lane_, top_;
  T* left_;
};

/// A group takes a node of the round `last` or, in the natural order, walks back from there.
template <Scalar T>
__global__ void __launch_bounds__(warp_size* warp_size / SmallNode<T>::rows)
    invert_small_nodes(SelectedInverse<T> inverse, int last, int lanes) {
  const int nodes = inverse.order.nodes_in(last);
  const std::int64_t index = (std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x) / SmallNode<T>::group_threads(lanes);
  const std::int64_t system = index / nodes;
  const bool present = system < inverse.problem.count() && !inverse.problem.has_failed(system);
  const SmallNode<T> group(inverse, system, present, lanes);
#pragma unroll 1
  for (int round = last; round >= (inverse.order.cyclic ? last : 0); --round)
    group.invert(inverse.order.node(round, static_cast<int>(index % nodes)));
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
