// Sums of outer products on the GPU: element by element if they are short, and else on the tensor cores.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <batchol/arch/hints.cuh>
#include <batchol/arch/shared_memory.cuh>
#include <batchol/core/pointer.hpp>
#include <batchol/numerics/triangle_order.hpp>
#include <batchol/ops/outer_sum/problem.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/product/generated_product.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int few_outer_threads = 256;

/// A thread takes an element in each of eight lines of memory. Mirror images come from the same arithmetic.
template <Scalar T>
__global__ void __launch_bounds__(few_outer_threads, sizeof(T) == 4 ? 4 : 2)
    sum_few_outer_products(OuterSum<T> problem) {
  const auto size = static_cast<unsigned>(problem.sum.rows());
  const unsigned threads_each = size * ceil_div(size, strip_width);
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index / threads_each >= problem.count()) return;
  const typename OuterSum<T>::Item item = problem.item(index / threads_each);
  const Strided<T> target = strided(problem.sum[index / threads_each]);
  const auto along = static_cast<int>(index % threads_each % size);
  const auto first = static_cast<int>(index % threads_each / size * strip_width);
  if (along >= item.n) return;

  T totals[strip_width] = {};
#pragma unroll 1
  for (std::int64_t col = 0; col < problem.u.cols(); ++col) {
    const Real<T> weight = problem.weights[item.first_weight + col];
    if (weight == 0) continue;
    const T own_u = item.u(along, col) * weight;
    const T own_v = item.v(along, col);
    // Or the compiler keeps an address for each line.
    const int from = arch::keep(first);
#pragma unroll
    for (int e = 0; e < strip_width; ++e) {
      const int line = min(from + e, item.n - 1);
      const T u = item.u(line, col) * weight;
      const T v = item.v(line, col);
      const bool is_row = along >= line;
      totals[e] = plus_product(totals[e], is_row ? own_u : u, is_row ? v : own_v);
      if (problem.doubling() > 0) totals[e] = plus_product(totals[e], is_row ? own_v : v, is_row ? u : own_u);
    }
  }
#pragma unroll
  for (int e = 0; e < strip_width; ++e) {
    const int line = first + e;
    if (line >= item.n) continue;
    target.as_lines()(along, line) = problem.result(target.down ? along : line, target.down ? line : along, totals[e]);
  }
}

/// A long sum is cut into `parts` of that `length`. Small matrices share a tile: each part has a block on its diagonal,
/// of 2^`width_bits` rows.
template <Scalar T>
struct OuterCuts {
  static constexpr int least_width = 4;
  static constexpr int most_in_tile = GeneratedProduct<T>::size / least_width;

  /// What the threads of a block know of one of its parts.
  struct Part {
    typename OuterSum<T>::Item item;
    std::int64_t index, begin;
  };

  __host__ __device__ int in_tile() const { return GeneratedProduct<T>::size >> width_bits; }

  std::int64_t parts, length, tiles, tasks;
  int width_bits;
  /// If there are several parts, a packed triangle for each.
  T* partials;
};

template <Scalar T>
__global__ void __launch_bounds__(GeneratedProduct<T>::threads)
    sum_outer_products(OuterSum<T> problem, OuterCuts<T> cuts) {
  using Tile = GeneratedProduct<T>;
  using Part = typename OuterCuts<T>::Part;
  T* const shared = arch::dynamic_shared<T>();
  Part* const parts = reinterpret_cast<Part*>(after_bytes(shared, Tile::shared_bytes));
  const int last_row = (1 << cuts.width_bits) - 1;
#pragma unroll 1
  for (std::int64_t task = blockIdx.x; task < cuts.tasks; task += gridDim.x) {
    const std::int64_t first = task / cuts.tiles * cuts.in_tile();
    const RowAndCol tile = lower_element(0, task % cuts.tiles, false);
    const int top = static_cast<int>(tile.row) * Tile::size;
    const int left = static_cast<int>(tile.col) * Tile::size;
    if (thread_index() < cuts.in_tile()) {
      const std::int64_t index = (first + thread_index()) / cuts.parts;
      parts[thread_index()] = {index < problem.count() ? problem.item(index) : typename OuterSum<T>::Item{}, index,
                               (first + thread_index()) % cuts.parts * cuts.length};
    }
    __syncthreads();

    const auto vectors = [&]<bool Left>(std::bool_constant<Left> /*side*/) {
      return [&](int i, std::int64_t k) {
        const Part& part = parts[i >> cuts.width_bits];
        if (part.item.n <= 0 || part.begin + k >= problem.terms()) return T(0);
        return problem.template vector<Left>(part.item, part.begin + k)[(Left ? top : left) + (i & last_row)];
      };
    };
    Tile::multiply(shared, 0, cuts.length, vectors(std::true_type()), problem.u.layout() == Layout::row_major,
                   vectors(std::false_type()), problem.v.layout() == Layout::row_major, [&](int i, int j, T total) {
                     const int own = i >> cuts.width_bits;
                     const int row = top + (i & last_row);
                     const int col = left + (j & last_row);
                     if (own != j >> cuts.width_bits || col > row || row >= parts[own].item.n) return;
                     if (cuts.parts == 1) return problem.finish(parts[own].index, row, col, total);
                     cuts.partials[(first + own) * triangle_size(problem.sum.rows()) + triangle_size(row) + col] =
                         total;
                   });
    __syncthreads();
  }
}

/// A group of 2^`lane_bits` lanes adds up the parts of an element, in `double`.
template <Scalar T>
__global__ void gather_outer_products(OuterSum<T> problem, OuterCuts<T> cuts, int lane_bits) {
  using Wide = std::conditional_t<RealScalar<T>, double, cuda::std::complex<double>>;
  const std::int64_t elements = triangle_size(problem.sum.rows());
  const int lanes = 1 << lane_bits;
  for_each_in_grid(round_up(problem.count() * elements * lanes, warp_size), [&](std::int64_t thread) {
    const std::int64_t item = (thread >> lane_bits) / elements;
    const std::int64_t element = (thread >> lane_bits) % elements;
    const auto [row, col] = lower_element(0, element, false);
    const bool present = item < problem.count() && row < problem.order(item);
    Wide total = 0;
#pragma unroll 4
    for (std::int64_t part = thread & (lanes - 1); present && part < cuts.parts; part += lanes)
      total += Wide(cuts.partials[(item * cuts.parts + part) * elements + element]);
    for (int step = 1; step < lanes; step *= 2) total += broadcast<warp_size>(total, lane_index() ^ step);
    if (present && (thread & (lanes - 1)) == 0)
      problem.finish(item, static_cast<int>(row), static_cast<int>(col), static_cast<T>(total));
  });
}

/// The launches for a sum of matrices that are not empty. An item's bits depend only on its shape and its operands.
template <Scalar T>
class OuterSumPlan {
 public:
  static constexpr std::size_t shared_bytes =
      GeneratedProduct<T>::shared_bytes + OuterCuts<T>::most_in_tile * sizeof(typename OuterCuts<T>::Part);

  explicit OuterSumPlan(const OuterSum<T>& problem) : problem_(problem) {
    const std::int64_t n = problem.sum.rows();
    // The parts' triangles then take at most an eighth of the memory of U.
    const std::int64_t longest = std::max<std::int64_t>(256, 4 * (n + 1) << problem.doubling());
    cuts_.parts = std::max<std::int64_t>(ceil_div(problem.terms(), longest), 1);
    cuts_.length = cuts_.parts > 1 ? round_up(ceil_div(problem.terms(), cuts_.parts), Tile::depth) : problem.terms();
    cuts_.width_bits = std::bit_width(std::clamp<std::uint64_t>(n, OuterCuts<T>::least_width, Tile::size) - 1);
    cuts_.tiles = triangle_size(ceil_div(n, Tile::size));
    cuts_.tasks = ceil_div(problem.count() * cuts_.parts, cuts_.in_tile()) * cuts_.tiles;
  }

  [[nodiscard]] std::size_t scratch_bytes() const {
    if (cuts_.parts == 1) return 0;
    return sizeof(T) * (problem_.count() * cuts_.parts * triangle_size(problem_.sum.rows()) + 1);
  }

  void launch(Label name, std::span<std::byte> scratch) const {
    if (is_short()) return launch_short(name);
    OuterCuts<T> cuts = cuts_;
    cuts.partials = aligned_in<T, sizeof(T)>(scratch.data());
    batchol::launch<sum_outer_products<T>>(
        name, {std::min(cuts.tasks, most_threads), Tile::threads, shared_bytes, problem_.stream}, problem_, cuts);
    if (cuts.parts == 1) return;
    const int lane_bits = std::bit_width(std::clamp<std::uint64_t>(cuts.parts / 4, 1, warp_size)) - 1;
    const std::int64_t threads = problem_.count() * triangle_size(problem_.sum.rows()) << lane_bits;
    batchol::launch<gather_outer_products<T>>(name, grid_for(threads, problem_.stream), problem_, cuts, lane_bits);
  }

 private:
  using Tile = GeneratedProduct<T>;
  static constexpr std::int64_t most_threads = 1 << 30;

  [[nodiscard]] std::int64_t threads_each() const {
    return problem_.sum.rows() * ceil_div(problem_.sum.rows(), strip_width);
  }

  [[nodiscard]] bool is_short() const {
    return problem_.u.cols() <= strip_width && problem_.subtracted == nullptr && !problem_.v_is_triangle &&
           threads_each() <= most_threads;
  }

  void launch_short(Label name) const {
    constexpr int threads = few_outer_threads;
    const std::int64_t at_once = most_threads / threads_each();
    for (std::int64_t first = 0; first < problem_.count(); first += at_once) {
      const std::int64_t items = std::min(at_once, problem_.count() - first);
      batchol::launch<sum_few_outer_products<T>>(
          name, {.blocks = ceil_div(items * threads_each(), threads), .threads = threads, .stream = problem_.stream},
          problem_.slice(first, items));
    }
  }

  OuterSum<T> problem_;
  OuterCuts<T> cuts_ = {};
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
