// A sum of many outer products, on the tensor cores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <batchol/arch/hints.cuh>
#include <batchol/arch/shared_memory.cuh>
#include <batchol/base/callable.hpp>
#include <batchol/numerics/triangle_order.hpp>
#include <batchol/ops/outer_sum/problem.hpp>
#include <batchol/tile/product/generated_product.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A long sum is cut into `parts` of that `length`. Small matrices share a tile: each part has a block on its diagonal,
/// of 2^`width_bits` rows.
template <Scalar T>
struct OuterPartition {
  static constexpr int least_width = 4;
  static constexpr int most_in_tile = GeneratedProduct<T>::size / least_width;

  /// What the threads of a block know of one of its parts.
  struct Part {
    typename OuterSum<T>::Item item;
    std::int64_t begin;
  };

  __host__ __device__ int in_tile() const { return GeneratedProduct<T>::size >> width_bits; }

  std::int64_t parts, length, tiles, tasks;
  int width_bits;
  /// If there are several parts, a packed triangle for each.
  T* partials;
};

/// A thread's share of the `Left` or right vectors of a tile's next terms: a few terms in each of four rows. All its
/// loads go before it uses one. Eight neighbouring lanes run along memory.
template <Scalar T, bool Left>
class StagedVectors {
  using Tile = GeneratedProduct<T>;
  using Part = typename OuterPartition<T>::Part;

 public:
  /// The tile starts at row `top` of its items, and at the term `first` of its `parts`.
  __device__ __forceinline__ StagedVectors(const OuterSum<T>& problem, const Part* parts, int width_bits, int top,
                                           std::int64_t first)
      : along_((Left ? problem.u : problem.v).layout() == Layout::row_major) {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const Part& part = parts[row_of(r) >> width_bits];
      const int row = top + (row_of(r) & ((1 << width_bits) - 1));
      const std::int64_t term = part.begin + first + term_of(r, 0);
      // The thread's terms lie an even number apart, so they are all of one operand.
      const bool is_u = problem.template is_of_u<Left>(term);
      const Strided<const T> matrix = is_u ? part.item.u : part.item.v;
#pragma unroll
      for (int e = 0; e < terms; ++e) {
        const std::int64_t col = (term + term_of(r, e) - term_of(r, 0)) >> problem.doubling();
        const bool exists = col < problem.u.cols() && row < problem.rows_of(part.item, is_u, col);
        const T* const element = arch::in_global(matrix.data + (row * matrix.row_stride + col * matrix.col_stride));
        const Real<T>* const weight = arch::in_global(part.item.weights + col);
        weights_[r][e] = exists ? *weight : 0;
        values_[r][e] = exists ? *element : T(0);
      }
    }
  }

  __device__ __forceinline__ void write_to(Panel<T> panel) const {
#pragma unroll
    for (int e = 0; e < rows * terms; ++e) {
      panel(row_of(e / terms), term_of(e / terms, e % terms)) =
          OuterSum<T>::template weighed<Left>(values_[e / terms][e % terms], weights_[e / terms][e % terms]);
    }
  }

 private:
  static constexpr int rows = 4;
  static constexpr int terms = Tile::depth / strip_width;

  __device__ __forceinline__ int row_of(int r) const {
    const int within = along_ ? r * 4 + lane_index() / 8 : r % 2 * 8 + lane_index() % 8;
    return divided(thread_index(), warp_size).quotient * tile_height + within;
  }
  __device__ __forceinline__ int term_of(int r, int e) const {
    return along_ ? e * 8 + lane_index() % 8 : r / 2 * (Tile::depth / 2) + e * 4 + lane_index() / 8;
  }

  bool along_;
  T values_[rows][terms];
  Real<T> weights_[rows][terms];
};

/// Takes a tile's sums to the results, or to the partial sums. They pass through shared memory, in the operands' place,
/// so that lanes can run along memory in both triangles. The widest scalars fill sectors as they are.
template <Scalar T>
struct FinishedTile {
  using Tile = GeneratedProduct<T>;
  static constexpr bool is_direct = sizeof(T) == 16;
  static constexpr int pitch = Tile::size + 1;
  static constexpr std::size_t bytes = is_direct ? Tile::shared_bytes : sizeof(T) * Tile::size * pitch;
  static_assert(bytes >= Tile::shared_bytes);

  __device__ __forceinline__ void take(int i, int j, T total) const {
    if constexpr (is_direct) {
      if_held(i, j, [&](int own, int row, int col) {
        if (partition.parts == 1) return problem.finish(parts[own].item, row, col, total);
        partial(own, row, col) = total;
      });
    } else {
      shared[i * pitch + j] = total;
    }
  }

  /// The block calls it, and it ends in a barrier.
  __device__ __forceinline__ void flush() const {
    __syncthreads();
    if constexpr (!is_direct) {
      if (partition.parts > 1)
        return for_each(false, [&](int own, int row, int col, T total) { partial(own, row, col) = total; });
      const bool down = problem.sum.layout() == Layout::col_major;
      for_each(down, [&](int own, int row, int col, T& total) {
        total = problem.net(parts[own].item, row, col, total);
        parts[own].item.sum(row, col) = problem.result(row, col, total);
      });
      for_each(!down, [&](int own, int row, int col, T total) {
        if (row != col) parts[own].item.sum(col, row) = problem.result(col, row, total);
      });
    }
  }

  __device__ __forceinline__ T& partial(int own, int row, int col) const {
    return partition.partials[(first + own) * triangle_size(problem.sum.rows()) + triangle_size(row) + col];
  }

  /// Calls `visit(part, row, col)` if the tile's element lies in a part's lower triangle.
  template <Callable<int, int, int> Visit>
  __device__ __forceinline__ void if_held(int i, int j, Visit visit) const {
    const int own = i >> partition.width_bits;
    const int row = top + i - (own << partition.width_bits);
    const int col = left + j - (own << partition.width_bits);
    if (col >= 0 && col <= row && row < parts[own].item.n) visit(own, row, col);
  }

  /// The same for all, with their sums. The lanes run along the rows, or `down` the columns. It ends in a barrier.
  template <Callable<int, int, int, T&> Visit>
  __device__ __forceinline__ void for_each(bool down, Visit visit) const {
    const int last = (1 << partition.width_bits) - 1;
#pragma unroll 2
    for (int e = thread_index(); e < Tile::size << partition.width_bits; e += Tile::threads) {
      const int line = e >> partition.width_bits;
      const int along = (line & ~last) + (e & last);
      const int i = down ? along : line;
      const int j = down ? line : along;
      if_held(i, j, [&](int own, int row, int col) { visit(own, row, col, shared[i * pitch + j]); });
    }
    __syncthreads();
  }

  const OuterSum<T>& problem;
  const OuterPartition<T>& partition;
  /// The tile's, which are the batch's from the `first` on.
  const typename OuterPartition<T>::Part* parts;
  std::int64_t first;
  int top, left;
  T* shared;
};

template <Scalar T>
__global__ void __launch_bounds__(GeneratedProduct<T>::threads)
    sum_outer_products(OuterSum<T> problem, OuterPartition<T> partition) {
  using Tile = GeneratedProduct<T>;
  using Part = typename OuterPartition<T>::Part;
  T* const shared = arch::dynamic_shared<T>();
  Part* const parts = reinterpret_cast<Part*>(after_bytes(shared, FinishedTile<T>::bytes));
#pragma unroll 1
  for (std::int64_t task = blockIdx.x; task < partition.tasks; task += gridDim.x) {
    const std::int64_t first = task / partition.tiles * partition.in_tile();
    const RowAndCol tile = lower_element(0, task % partition.tiles, false);
    const int top = static_cast<int>(tile.row) * Tile::size;
    const int left = static_cast<int>(tile.col) * Tile::size;
    if (thread_index() < partition.in_tile()) {
      const std::int64_t index = (first + thread_index()) / partition.parts;
      parts[thread_index()] = {index < problem.count() ? problem.item(index) : typename OuterSum<T>::Item{},
                               (first + thread_index()) % partition.parts * partition.length};
    }
    __syncthreads();

    const auto stage = [&](Panel<T> panel, std::int64_t term) {
      StagedVectors<T, true>(problem, parts, partition.width_bits, top, term).write_to(panel);
      StagedVectors<T, false>(problem, parts, partition.width_bits, left, term).write_to(panel.from_row(Tile::size));
    };
    const auto wanted = [&](int i, int j) {
      return i >> partition.width_bits == j >> partition.width_bits && left + j <= top + i;
    };
    const FinishedTile<T> finished = {problem, partition, parts, first, top, left, shared};
    Tile::multiply_staged(shared, 0, partition.length, stage, wanted,
                          [&](int i, int j, T total) { finished.take(i, j, total); });
    finished.flush();
  }
}

/// A group of 2^`lane_bits` lanes adds up the parts of an element, in `double`.
template <Scalar T>
__global__ void gather_outer_products(OuterSum<T> problem, OuterPartition<T> partition, int lane_bits) {
  using Wide = InDouble<T>;
  const std::int64_t elements = triangle_size(problem.sum.rows());
  const int lanes = 1 << lane_bits;
  for_each_in_grid(round_up(problem.count() * elements * lanes, warp_size), [&](std::int64_t thread) {
    const std::int64_t item = (thread >> lane_bits) / elements;
    const std::int64_t element = (thread >> lane_bits) % elements;
    const auto [row, col] = lower_element(0, element, false);
    const bool present = item < problem.count() && row < problem.order(item);
    Wide total = 0;
#pragma unroll 4
    for (std::int64_t part = thread & (lanes - 1); present && part < partition.parts; part += lanes)
      total += Wide(partition.partials[(item * partition.parts + part) * elements + element]);
    for (int step = 1; step < lanes; step *= 2) total += broadcast<warp_size>(total, lane_index() ^ step);
    if (present && (thread & (lanes - 1)) == 0)
      problem.finish(problem.item(item), static_cast<int>(row), static_cast<int>(col), static_cast<T>(total));
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
