// Retries of large matrices: for each try, one launch copies the failed items, shifted, and a kernel of potrf's factors
// them. The host cannot know when none is left, so all the rounds are launched, and those end within microseconds.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/core/pointer.hpp>
#include <batchol/ops/potrf_jitter/shifted.cuh>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/select/context.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int round_threads = 256;

/// Sets `orders` to those of the items that have a try number `round`, from 1, and to 0 for the others.
template <Scalar T>
__global__ void __launch_bounds__(round_threads)
    begin_round(RetryProblem<T> problem, int round, unsigned blocks_per_item, int* orders) {
  const unsigned item = blockIdx.x / blocks_per_item;
  const auto block = static_cast<int>(blockIdx.x % blocks_per_item);
  const int n = problem.order(item);
  ShiftSequence<T> shifts(problem, n);
  bool retried = problem.info[item] > 0;
  for (int tried = 0; retried && tried < round; ++tried) {
    retried = shifts.advance([&] { return warp_largest_diagonal(problem.a[item], n); });
  }
  if (block == 0 && thread_index() == 0) {
    orders[item] = retried ? n : 0;
    if (retried || round == 1) problem.jitter.set(item, shifts.reported());
  }
  if (!retried) return;
  copy_shifted(problem.a[item], problem.l[item], n, shifts.current(),
               {block * warp_count() + warp_index(), static_cast<int>(blocks_per_item) * warp_count()});
}

template <Scalar T, KernelChoice Choice>
class RetryRounds {
 public:
  RetryRounds(const RetryProblem<T>& problem, const Context& context) : problem_(problem), context_(context) {}

  [[nodiscard]] bool can_run() const {
    return problem_.count() <= most_items && Factor::can_run(problem_, context_) &&
           scratch_bytes() <= problem_.scratch_budget;
  }

  [[nodiscard]] std::size_t scratch_bytes() const { return order_bytes() + Factor::scratch_bytes(problem_, context_); }

  void launch(std::span<std::byte> scratch) const {
    int* const orders = aligned_in<int>(scratch.data());
    PotrfPart<T> failed = PotrfProblem<T>{
        .l = problem_.l.with_orders(orders), .info = problem_.info, .mixed = true, .stream = problem_.stream};
    failed.orders = OrderClass{.is_class = true, .least = 1};

    constexpr std::int64_t blocks_per_multiprocessor = 8;
    const std::int64_t blocks =
        std::min(ceil_div(blocks_per_multiprocessor * context_.multiprocessors, problem_.count()),
                 ceil_div(problem_.l.rows(), round_threads / warp_size));
    for (int round = 1; round <= std::max(problem_.tries, 1); ++round) {
      batchol::launch<begin_round<T>>(
          retry_label, {.blocks = blocks * problem_.count(), .threads = round_threads, .stream = problem_.stream},
          problem_, round, static_cast<unsigned>(blocks), orders);
      Factor::launch(failed, context_, scratch.subspan(order_bytes()));
    }
  }

 private:
  using Factor = Kernel<Potrf, Choice, T>;

  static constexpr std::int64_t most_items = 1 << 30;

  [[nodiscard]] std::size_t order_bytes() const { return sizeof(int) * (problem_.count() + 1); }

  const RetryProblem<T>& problem_;
  const Context& context_;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
