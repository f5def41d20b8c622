// What the `Thread` kernels of all operations share.
#pragma once

#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/order_sizes.hpp>
#include <batchol/runtime/launch_items.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int item_threads = 256;
inline constexpr ItemGrid thread_grid = {.threads = item_threads, .items_per_block = item_threads};

/// Beyond these, the widest scalar's triangle no longer fits a thread's registers.
using ThreadOrders = OrderSizes<1, 2, 3, 4, 6, 8>;

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
