// Chooses and launches the kernels for a sum of outer products.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/core/pointer.hpp>
#include <batchol/ops/outer_sum/few.cuh>
#include <batchol/ops/outer_sum/tiled.cuh>
#include <batchol/runtime/launch_items.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The launches for a sum of matrices that are not empty. An item's bits depend only on its shape and its operands.
template <Scalar T>
class OuterSumPlan {
 public:
  static constexpr std::size_t shared_bytes =
      FinishedTile<T>::bytes + OuterPartition<T>::most_in_tile * sizeof(typename OuterPartition<T>::Part);

  explicit OuterSumPlan(const OuterSum<T>& problem) : problem_(problem) {
    const std::int64_t n = problem.sum.rows();
    // The parts' triangles then take at most an eighth of the memory of U.
    const std::int64_t longest = std::max<std::int64_t>(256, 4 * (n + 1) << problem.doubling());
    partition_.parts = std::max<std::int64_t>(ceil_div(problem.terms(), longest), 1);
    partition_.length =
        partition_.parts > 1 ? round_up(ceil_div(problem.terms(), partition_.parts), Tile::depth) : problem.terms();
    partition_.width_bits =
        std::bit_width(std::clamp<std::uint64_t>(n, OuterPartition<T>::least_width, Tile::size) - 1);
    partition_.tiles = triangle_size(ceil_div(n, Tile::size));
    partition_.tasks = ceil_div(problem.count() * partition_.parts, partition_.in_tile()) * partition_.tiles;
  }

  [[nodiscard]] std::size_t scratch_bytes() const {
    if (partition_.parts == 1) return 0;
    return sizeof(T) * (problem_.count() * partition_.parts * triangle_size(problem_.sum.rows()) + 1);
  }

  void launch(Label name, std::span<std::byte> scratch) const {
    if (is_short()) return launch_short(name);
    OuterPartition<T> partition = partition_;
    partition.partials = aligned_in<T, sizeof(T)>(scratch.data());
    batchol::launch<sum_outer_products<T>>(
        name, {std::min(partition.tasks, most_threads), Tile::threads, shared_bytes, problem_.stream}, problem_,
        partition);
    if (partition.parts == 1) return;
    const int lane_bits = std::bit_width(std::clamp<std::uint64_t>(partition.parts / 4, 1, warp_size)) - 1;
    const std::int64_t threads = problem_.count() * triangle_size(problem_.sum.rows()) << lane_bits;
    batchol::launch<gather_outer_products<T>>(name, grid_for(threads, problem_.stream), problem_, partition, lane_bits);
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
  OuterPartition<T> partition_ = {};
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
