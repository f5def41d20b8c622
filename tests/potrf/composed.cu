// How `Composed` divides a mixed batch: into classes of orders, and outliers.
#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "support/factor.cuh"
#include "support/ragged.hpp"
#include "support/results.hpp"
#include "support/standard_error.hpp"

using namespace batchol;
using namespace batchol::test;

namespace {

constexpr int largest = 129;

/// Classes end at multiples of 8. These are orders on both sides of each, after two that are out of range and an empty
/// item.
std::vector<int> orders_at_bounds() {
  std::vector orders = {-1, largest + 1, 0};
  for (int bound = 8; bound < largest; bound += 8) orders.insert(orders.end(), {bound, bound + 1});
  return orders;
}

}  // namespace

TEST_CASE_TEMPLATE("each item on either side of a class's bound is factored once, and reports once", T, ALL_SCALARS) {
  for (const std::string_view pin : {"composed", "auto"}) {
    CAPTURE(pin);
    // Unpinned, only a large batch gets several kernels.
    if (pin == "auto" && !on_gpu) continue;
    // There are enough items that a block looks through several, and the last block through fewer.
    std::vector orders = orders_at_bounds();
    const int listed = static_cast<int>(orders.size());
    orders.resize(on_gpu ? 10'007 : 151, 2);
    // Neighbours of unlike size lie differently in shared memory, so a block must finish one before it loads the next.
    std::ranges::copy(std::vector{100, 129, 100, 110}, orders.end() - 4);
    std::vector info = {-1, -1};
    info.resize(orders.size());
    auto items = spd_items<T>(orders, largest);
    for (int item = 3; item < listed; item += 3) {
      info[item] = orders[item] - 3;
      items[item](0, info[item] - 1, info[item] - 1) = -1;
    }
    constexpr int cramped = 11;
    info[cramped] = -1;

    Ragged a(items, {}, false, cramped);
    Results<int> status(orders.size(), false);
    const ScopedVariable trace("BATCHOL_TRACE", "1");
    const std::string decisions = standard_error_of([&] { potrf(a.view(largest, orders), status, {.choice = pin}); });
    CHECK_MESSAGE(std::ranges::count(decisions, '\n') >= 4, "expected three classes or more: ", decisions);
    CHECK(status.values() == info);
    for (int item = 0; item < std::ssize(items); ++item) {
      CAPTURE(item);
      if (info[item] < 0) CHECK(a[item].untouched());
      if (info[item] >= 0 && orders[item] > 0)
        check_factors(items[item], {a[item].result().l, {info[item]}}, {info[item]});
    }
  }
}

TEST_CASE_TEMPLATE("pinned to composed, an item's bits do not depend on the count", T, ALL_SCALARS) {
  const std::vector some = {5, 12, 30, 60};
  const auto factors_among = [&](int count) {
    std::vector orders = some;
    orders.resize(count, 0);
    Ragged a(spd_items<T>(orders, largest), {.uplo = Uplo::upper});
    Results<int> status(orders.size(), false);
    potrf(a.view(largest, orders), status, {.uplo = Uplo::upper, .choice = "composed"});
    CHECK(status.values() == std::vector<int>(count));
    std::vector<std::vector<T>> factors(some.size());
    for (int item = 0; item < std::ssize(some); ++item) factors[item] = a[item].result().l.elements;
    return factors;
  };
  CHECK(factors_among(4) == factors_among(on_gpu ? 5000 : 100));
}

TEST_CASE("a batch of a few items takes one step, and no scratch unless it may have outliers") {
  const auto items = spd_items<float>({70, 3}, 70);
  Ragged a(items, {});
  const auto view = a.view(70, {70, 3});
  Results<int> status(2, false);
  CHECK(potrf_workspace_size(view, status) == 0);
  const ScopedVariable trace("BATCHOL_TRACE", "1");
  CHECK(std::ranges::count(standard_error_of([&] { potrf(view, status); }), '\n') == 2);
  CHECK(status.values() == std::vector{0, 0});
}

TEST_CASE("outliers, few or many, are factored and report their failures, in place or not") {
  for (const int large : {1, 9}) {
    std::vector<int> orders = {5, 40, 6};
    orders.insert(orders.end(), large, 256);
    auto items = spd_items<float>(orders, 256);
    std::vector<int> info(orders.size());
    for (const int item : {0, 1, 3}) {
      info[item] = orders[item] - 1;
      items[item](0, info[item] - 1, info[item] - 1) = -1;
    }
    for (const Workspace workspace :
         large == 1 ? std::vector{Workspace::standard, Workspace::min} : std::vector{Workspace::standard}) {
      Ragged a(items, {});
      Ragged l(items, {.layout = Layout::row_major, .padding = 2});
      Results<int> status(orders.size(), false);
      const bool in_place = large > 1;
      const auto view = a.view(256, orders);
      CHECK(potrf_explain(view, status, {.workspace = workspace}).choice == Composed::name);
      CHECK((potrf_workspace_size(view, status, {.workspace = workspace}) == 0) == (workspace == Workspace::min));
      in_place ? potrf(view, status) : potrf(view, l.view(256), status, {.workspace = workspace});
      CHECK(status.values() == info);
      for (int item = 0; item < std::ssize(items); ++item) {
        check_factors(items[item], {(in_place ? a : l)[item].result().l, {info[item]}}, {info[item]});
      }
    }
  }
}

TEST_CASE("outliers leave out an item whose order or ld is out of range") {
  const std::vector orders = {257, 256, 256, 3};
  const auto items = spd_items<float>(orders, 256);
  Ragged a(items, {}, false, 1);
  Results<int> status(orders.size(), false);
  potrf(a.view(256, orders), status);
  CHECK(status.values() == std::vector{-1, -1, 0, 0});
  CHECK((a[0].untouched() && a[1].untouched()));
  check_factors(items[2], {a[2].result().l, {0}});
}
