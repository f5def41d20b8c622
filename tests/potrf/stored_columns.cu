// WarpTasks on matrices whose first columns it has no room for, and reads back from global memory.
#include <algorithm>
#include <vector>

#include "support/factor.cuh"
#include "support/ragged.hpp"

using namespace batchol;
using namespace batchol::test;

namespace {

/// On an H100 it has two such columns of tiles, of which the first is short.
template <Scalar T>
constexpr int order = detail::for_scalar<T>(455, 327, 327, 231);

}  // namespace

TEST_CASE_TEMPLATE("every kernel of warp_tasks gives an item the same bits, in any storage and beside larger ones", T,
                   ALL_SCALARS) {
  const int largest = largest_order<T>(WarpTasks::name, order<T> + 100);
  const std::vector<int> orders = {std::min(order<T>, largest), 40};
  const auto items = spd_items<T>(orders, largest);
  const Factored<T> alone = factor(items[0], WarpTasks::name);
  check_factors(items[0], alone);

  Ragged mixed(items, {.layout = Layout::row_major, .padding = 1});
  Results<int> info(orders.size(), false);
  potrf(mixed.view(largest, orders), info, {.choice = WarpTasks::name});
  CHECK(info.values() == std::vector{0, 0});
  CHECK(mixed[0].result().l.elements == alone.l.elements);
  CHECK(mixed[1].result().l.elements == factor(items[1], WarpTasks::name).l.elements);
}

TEST_CASE_TEMPLATE("warp_tasks reports a failure in a column that it stores", T, ALL_SCALARS) {
  auto a = spd_batch<T>({.n = largest_order<T>(WarpTasks::name, order<T>)});
  a(0, 20, 20) = -1;
  check_factors(a, factor(a, WarpTasks::name, {.uplo = Uplo::upper}), {21});
}
