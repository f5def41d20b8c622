// The way back of a selected inverse, for small blocks: part of a warp takes a node, with a column in each lane.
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

/// A group of `lanes` lanes, at least as many as a block has columns, and its matrices in shared memory. The whole warp
/// calls each method.
template <Scalar T>
class SmallNode {
 public:
  static constexpr int largest_order = warp_size;
  /// The rows of a product that a lane sums at a time.
  static constexpr int rows = 4;

  static int lanes_for(int n) { return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(n, rows)))); }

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
        lane_(lane_index() & (lanes - 1)),
        left_(arch::dynamic_shared<T>() + divided(lane_index(), lanes).quotient * elements(lanes, inverse.sides())) {}

  __device__ __forceinline__ void invert(int node) const {
    const auto exists = [&](Toward side) { return present_ && inverse_.order.neighbour(node, side) != 0; };
    for_each_side([&](Toward s) {
      const Strided<T> stored = exists(s) ? strided(inverse_.coupling(system_, node, s)) : Strided<T>{};
      fill(stored.down, [&](int row, int col) { g(s)(row, col) = exists(s) ? stored(row, col) : T(0); });
    });
    for_each_side([&](Toward s) {
      for_each_side([&](Toward t) {
        const bool both = exists(s) && exists(t);
        const StoredBlock<T> known = both ? inverse_.known(system_, node, s, t) : StoredBlock<T>{};
        fill(known.matrix.down, [&](int row, int col) { left()(row, col) = both ? known(row, col) : T(0); });
        multiply(g(t),
                 [&](int row, T sum) { x(s)(row, lane_) = (t == Toward::later ? T(0) : x(s)(row, lane_)) - sum; });
      });
    });
    // The sum takes the place of the first G, which it has read by then.
    const Matrix<T> total = g(Toward::later);
    for_each_side([&](Toward s) {
      fill(true, [&](int row, int col) { left()(row, col) = conjugate(g(s)(col, row)); });
      multiply(x(s),
               [&](int row, T sum) { total(row, lane_) = (s == Toward::later ? T(0) : total(row, lane_)) - sum; });
    });
    const bool down = inverse_.problem.d.layout() == Layout::col_major;
    fill(down, [&](int row, int col) {
      if (present_ && row >= col) inverse_.add_to_diagonal(system_, node, row, col, total(row, col));
    });
    for_each_side([&](Toward s) {
      fill(down, [&](int row, int col) {
        if (exists(s)) inverse_.set_coupling(system_, node, s, row, col, x(s)(row, col));
      });
    });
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
    for (int side = 0; side < inverse_.sides(); ++side) visit(static_cast<Toward>(side));
  }

  /// Calls `visit(row, col)` for each element of a block, with the lanes `down` its columns or along its rows.
  template <Callable<int, int> Visit>
  __device__ __forceinline__ void fill(bool down, Visit visit) const {
#pragma unroll 4
    for (int line = 0; line < n_ && lane_ < n_; ++line) visit(down ? lane_ : line, down ? line : lane_);
    __syncwarp();
  }

  /// Calls `take(row, sum)` for the lane's column of the left operand times `right`.
  template <Callable<int, T> Take>
  __device__ __forceinline__ void multiply(Matrix<T> right, Take take) const {
    struct alignas(16) Rows {
      T of[rows];
    };
#pragma unroll 1
    for (int top = 0; top < n_ && lane_ < n_; top += rows) {
      T sums[rows] = {};
      const T* coefficients = left_ + top;
      const T* factor = right.data() + lane_;
#pragma unroll 4
      for (int k = 0; k < n_; ++k, coefficients += lanes_ + rows, factor += lanes_ + 1) {
        const Rows column = *reinterpret_cast<const Rows*>(coefficients);
#pragma unroll
        for (int e = 0; e < rows; ++e) sums[e] = plus_product(sums[e], column.of[e], conjugate(*factor));
      }
#pragma unroll
      for (int e = 0; e < rows; ++e) {
        if (top + e < n_) take(top + e, sums[e]);
      }
    }
    __syncwarp();
  }

  const SelectedInverse<T>& inverse_;
  std::int64_t system_;
  bool present_;
  int n_, lanes_, lane_;
  T* left_;
};

/// A block is one warp. A group takes a node of the round `last` or, in the natural order, walks back from there.
template <Scalar T>
__global__ void __launch_bounds__(warp_size) invert_small_nodes(SelectedInverse<T> inverse, int last, int lanes) {
  const int nodes = inverse.order.nodes_in(last);
  const std::int64_t index = (std::int64_t{blockIdx.x} * warp_size + lane_index()) / lanes;
  const std::int64_t system = index / nodes;
  const bool present = system < inverse.problem.count() && !inverse.problem.has_failed(system);
  const SmallNode<T> group(inverse, system, present, lanes);
#pragma unroll 1
  for (int round = last; round >= (inverse.order.cyclic ? last : 0); --round)
    group.invert(inverse.order.node(round, static_cast<int>(index % nodes)));
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
