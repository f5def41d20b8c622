// Solves with small factors: the triangle in shared memory, and a row of the right-hand sides in each lane.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/order_sizes.hpp>
#include <batchol/ops/trsm/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/lane_columns.cuh>
#include <batchol/tile/packed_triangle.cuh>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int tiny_solve_threads = 128;

/// A group of `Order` lanes takes `Columns` right-hand sides. In a block, `2^sharing_bits` groups share each factor;
/// if they are too few, an item takes `blocks_per_item` blocks.
template <Scalar T, int Order, int Columns>
__global__ void __launch_bounds__(tiny_solve_threads)
    solve_tiny(SolveProblem<T> problem, int sharing_bits, unsigned blocks_per_item) {
  const int group = thread_index() / Order;
  const int place = group >> sharing_bits;
  const Team sharers = {group - (place << sharing_bits), 1 << sharing_bits};
  const unsigned block = blocks_per_item == 1 ? blockIdx.x : blockIdx.x / blocks_per_item;
  const std::int64_t wanted = std::int64_t{block} * (tiny_solve_threads / Order >> sharing_bits) + place;
  const std::int64_t item = wanted < problem.count() ? wanted : 0;
  const int n = wanted == item ? problem.order(item) : 0;

  auto& l = arch::dynamic_shared<PackedTriangle<T, Order>>()[place];
  l.fetch(problem.factor(item), n, sharers);
  arch::commit_copies();

  // Neighbouring groups take neighbouring columns, so that a warp's accesses are close in either layout.
  const std::int64_t first = std::int64_t{blockIdx.x - block * blocks_per_item} * Columns * sharers.size + sharers.rank;
  Strided<T> b = strided(problem.b[item]).from_col(first);
  b.col_stride *= sharers.size;
  const std::int64_t columns = (problem.b.cols() - first + sharers.size - 1) >> sharing_bits;

  LaneColumns<T, Order, Order, Columns> x(n);
  x.load(b, columns, {problem.conjugate});
  arch::wait_for_copies<0>();
  __syncthreads();
  x.solve(l, problem.forward, problem.backward);
  x.store(b, columns, {problem.conjugate});
}

template <Scalar T, int Order, int Columns>
class TinySolve {
 public:
  explicit TinySolve(std::int64_t columns)
      : chunks_(ceil_div(columns, Columns)), sharing_(std::bit_ceil<unsigned>(std::min(chunks_, groups))) {}

  [[nodiscard]] Verdict can_run(const Device& device) const { return fits_device<kernel>(device, grid().shared_bytes); }

  void launch(Label label, const SolveProblem<T>& problem) const {
    launch_items<kernel>(label, problem, grid(), std::countr_zero(sharing_),
                         static_cast<unsigned>(grid().blocks_per_item));
  }

 private:
  static constexpr auto kernel = solve_tiny<T, Order, Columns>;
  static constexpr std::int64_t groups = tiny_solve_threads / Order;

  [[nodiscard]] ItemGrid grid() const {
    return {.threads = tiny_solve_threads,
            .shared_bytes = groups / sharing_ * sizeof(PackedTriangle<T, Order>),
            .items_per_block = static_cast<int>(groups / sharing_),
            .blocks_per_item = ceil_div(chunks_, groups)};
  }

  std::int64_t chunks_;
  unsigned sharing_;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::SolveOperation Op, Scalar T>
struct Kernel<Op, Tiny, T> : NoScratch {
  static Verdict can_run(const SolveProblem<T>& problem, const Device& device) {
    return Orders::fits(problem.l.rows(), [&]<int Order>() {
      return with_plan<Order>(problem, [&](auto plan) { return plan.can_run(device); });
    });
  }

  static void launch(const SolveProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    Orders::with_least(problem.l.rows(), [&]<int Order>() {
      with_plan<Order>(problem, [&](auto plan) { plan.launch(label<Op, Tiny>, problem); });
    });
  }

 private:
  using Orders = detail::OrderSizes<4, 8, 16, 32>;

  template <int Order, class Visit>
  static auto with_plan(const SolveProblem<T>& problem, Visit visit) {
    const std::int64_t columns = problem.b.cols();
    return columns <= 2 ? visit(detail::TinySolve<T, Order, 1>(columns))
                        : visit(detail::TinySolve<T, Order, 4>(columns));
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
