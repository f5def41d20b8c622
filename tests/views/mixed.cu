// Mixed sizes: with_orders and with_lds, for every operation.
#include <cmath>
#include <limits>
#include <vector>

#include <batchol/batchol.cuh>

#include "support/ragged.hpp"
#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

/// Small, empty and middling items, two whose order is out of range, and one whose `ld` is too small.
const std::vector<int> small_orders = {3, 8, 0, 1, -1, 7, 9, 5};
const std::vector<int> tiny_orders = {3, 32, 0, 17, -1, 7, 33, 5};
const std::vector<int> wide_orders = {3, 70, 0, 33, std::numeric_limits<int>::min(), 40, 71, 32};
constexpr int cramped_item = 7;

struct One {
  __host__ __device__ double operator()(double /*element*/) const { return 1; }
};

struct Add {
  __host__ __device__ double operator()(double x, double y) const { return x + y; }
};

/// Calls `test(items, orders, largest, info)` for each of those lists.
template <Scalar T, class Test>
void for_each_mix(Test test) {
  for (const auto& orders : {small_orders, tiny_orders, wide_orders}) {
    CAPTURE(orders[1]);
    test(spd_items<T>(orders, orders[1]), orders, orders[1], std::vector{0, 0, 0, 0, -1, 0, -1, -1});
  }
}

template <Scalar T>
std::vector<Matrices<T>> sides_for(const std::vector<Matrices<T>>& items, int cols) {
  std::vector<Matrices<T>> sides;
  sides.reserve(items.size());
  for (const auto& item : items) sides.push_back(noise_batch<T>({.n = item.n, .cols = cols}));
  return sides;
}

}  // namespace

TEST_CASE_TEMPLATE("potrf gives each item of a mixed batch what it gives it alone", T, ALL_SCALARS) {
  for_each_mix<T>([](const auto& items, const auto& orders, int largest, const auto& info) {
    const Storage storage = {.uplo = largest == 32 ? Uplo::upper : Uplo::lower, .padding = 1};
    for (const auto choice : choices_in(potrf_explain(Ragged(items, storage).view(largest, orders), nullptr))) {
      CAPTURE(choice);
      Ragged a(items, storage, choice == Host::name, cramped_item);
      Results<int> status(orders.size(), choice == Host::name);
      with_policy(choice, storage.uplo, [&]<class Policy>(const Options& options) {
        potrf<Policy>(a.view(largest, orders), status, options);
      });
      CHECK(status.values() == info);
      for (int item = 0; item < std::ssize(items); ++item) {
        CAPTURE(item);
        if (info[item] < 0) CHECK(a[item].untouched());
        if (info[item] < 0) continue;
        check_factors(items[item], {a[item].result().l, {0}});
        if (choice != Composed::name) CHECK(a[item].result().l.elements == factor(items[item], choice).l.elements);
      }
    }
  });
}

TEST_CASE("a strided batch with orders leaves the rest of each matrix alone") {
  const auto a = spd_batch<float>({.n = 40, .count = 3});
  const std::vector orders = {40, 5, 34};
  const tools::DeviceArray<int> device_orders(orders);
  for (const Storage storage : {Storage{}, Storage{.interleaved = true}}) {
    Stored stored(a, storage);
    potrf(stored.view().with_orders(device_orders).slice(1, 2), stored.info() + 1);
    const auto result = stored.result();
    for (int item = 0; item < 3; ++item) {
      const int n = item == 0 ? 0 : orders[item];
      CHECK(error_of(a, result.l, item, n).lapack < 30);
      int changed = 0;
      for (int e = 0; e < 40 * 40; ++e)
        changed += e % 40 >= std::max(n, e / 40) && result.l[item](e % 40, e / 40) != a[item](e % 40, e / 40) ? 1 : 0;
      CHECK(changed == 0);
    }
  }
}

TEST_CASE_TEMPLATE("the solves follow each item's order", T, ALL_SCALARS) {
  for_each_mix<T>([](const auto& items, const auto& orders, int largest, const auto& info) {
    const auto sides = sides_for(items, 3);
    const Storage whole = {.layout = largest == 32 ? Layout::row_major : Layout::col_major, .whole = true};
    const auto check = [&](Ragged<T>& b) {
      for (int item = 0; item < std::ssize(items); ++item) {
        if (info[item] < 0) CHECK(b[item].untouched());
        if (info[item] == 0) check_solutions(items[item], b[item].result().l, sides[item]);
      }
    };
    std::vector<Matrices<T>> factors;
    factors.reserve(items.size());
    for (const auto& item : items) factors.push_back(factors_of(item));
    Ragged shape(items, {});
    Ragged sides_shape(sides, whole);

    for (const auto choice : choices_in(potrs_explain(shape.view(largest, orders), sides_shape.view(largest)))) {
      CAPTURE(choice);
      Ragged l(factors, {.uplo = Uplo::upper}, choice == Host::name);
      Ragged b(sides, whole, choice == Host::name, cramped_item);
      with_policy(choice, Uplo::upper, [&]<class Policy>(const Options& options) {
        potrs<Policy>(l.view(largest, orders), b.view(largest), options);
      });
      check(b);
    }
    for (const auto choice :
         choices_in(posv_explain(shape.view(largest, orders), sides_shape.view(largest), nullptr))) {
      CAPTURE(choice);
      Ragged a(items, {}, choice == Host::name);
      Ragged b(sides, whole, choice == Host::name, cramped_item);
      Results<int> status(orders.size(), choice == Host::name);
      with_policy(choice, Uplo::lower, [&]<class Policy>(const Options& options) {
        posv<Policy>(a.view(largest, orders), b.view(largest), status, options);
      });
      CHECK(status.values() == info);
      CHECK(a[cramped_item].untouched());
      check(b);
    }
    for (const auto choice : choices_in(potri_explain(shape.view(largest, orders), nullptr))) {
      CAPTURE(choice);
      Ragged l(factors, {}, choice == Host::name, cramped_item);
      Results<int> status(orders.size(), choice == Host::name);
      with_policy(choice, Uplo::lower, [&]<class Policy>(const Options& options) {
        potri<Policy>(l.view(largest, orders), status, options);
      });
      CHECK(status.values() == info);
      for (int item = 0; item < std::ssize(items); ++item) {
        if (info[item] < 0) CHECK(l[item].untouched());
        if (info[item] == 0)
          CHECK(inverse_error(dense(items[item], 0).hermitian(), dense(l[item].result().l, 0).hermitian()) /
                    roundoff<T> <
                30);
      }
    }
  });
}

TEST_CASE_TEMPLATE("poinv follows each item's order, and passes over an input whose ld is out of range", T,
                   ALL_SCALARS) {
  for_each_mix<T>([](const auto& items, const auto& orders, int largest, const auto& info) {
    for (const auto choice : choices_in(poinv_explain(Ragged(items, {}).view(largest, orders), nullptr))) {
      CAPTURE(choice);
      Ragged a(items, {}, choice == Host::name, cramped_item);
      Ragged inverse(items, {.padding = 1}, choice == Host::name);
      Results<int> status(orders.size(), choice == Host::name);
      with_policy(choice, Uplo::lower, [&]<class Policy>(const Options& options) {
        poinv<Policy>(a.view(largest, orders), inverse.view(largest), status, options);
      });
      CHECK(status.values() == info);
      for (int item = 0; item < std::ssize(items); ++item) {
        CAPTURE(item);
        const Dense found = dense(inverse[item].result().l, 0).hermitian();
        CHECK((info[item] < 0 ? inverse[item].untouched()
                              : inverse_error(dense(items[item], 0).hermitian(), found) / roundoff<T> < 30));
      }
    }
  });
}

TEST_CASE("scalar results are 0 for an empty item, and NaN for one that is out of range") {
  for_each_mix<double>([](const auto& items, const auto& orders, int largest, const auto& info) {
    on_both_sides([&]<class Policy>(bool on_host) {
      Ragged a(items, {}, on_host, cramped_item);
      Ragged l(items, {.padding = 1}, on_host, cramped_item);
      const auto vectors = sides_for(items, 1);
      Ragged x(vectors, {.whole = true}, on_host);
      Results<int> status(orders.size(), on_host);
      std::vector<Results<double>> out;
      out.reserve(5);
      for (int kind = 0; kind < 5; ++kind) out.emplace_back(orders.size(), on_host);
      const auto factors = l.view(largest, orders);
      potrf_jitter<Policy>(a.view(largest), factors, status, out[0]);
      logdet<Policy>(factors, out[1]);
      potrf_residual<Policy>(a.view(largest), factors, out[2]);
      mahalanobis<Policy>(factors, x.view(largest), out[3]);
      transform_reduce<Policy>(factors, out[4], 0, Add(), One(), {.elements = Elements::triangle});
      CHECK(status.values() == info);

      double elements = 0;
      for (int item = 0; item < std::ssize(items); ++item) {
        CAPTURE(item);
        const int n = info[item] < 0 ? 0 : orders[item];
        CHECK(out[4].values()[item] == n * (n + 1) / 2);
        elements += n * n;
        for (int kind = 0; kind < 4; ++kind) CHECK(std::isnan(out[kind].values()[item]) == (info[item] < 0));
        if (info[item] < 0) continue;
        auto alone = factors_of(items[item]);
        auto solved = vectors[item];
        double expected[2] = {};
        const auto factor = col_major(alone.elements.data(), {.rows = n, .cols = n, .count = 1});
        logdet<Host>(factor, &expected[0]);
        mahalanobis<Host>(factor, col_major(solved.elements.data(), {.rows = n, .cols = 1, .count = 1}), &expected[1]);
        CHECK(out[0].values()[item] == 0);
        CHECK(out[1].values()[item] == doctest::Approx(expected[0]).epsilon(1e-12));
        CHECK(out[2].values()[item] < 4);
        CHECK(out[3].values()[item] == doctest::Approx(expected[1]).epsilon(1e-12));
      }
      transform_reduce<Policy>(factors, out[4], 0, Add(), One(), {.whole_batch = true});
      CHECK(out[4].values()[0] == elements);
    });
  });
}

TEST_CASE("orders and leading dimensions go only where they mean something") {
  const tools::DeviceArray<int> orders(std::vector{1, 2});
  const tools::DeviceArray<int> others(std::vector{1, 2});
  const auto square = shape_only<float>(2, 2);
  check_rejected("with_orders: the array is null", [&] { return square.with_orders(nullptr); });
  check_rejected("with_lds: the view is strided", [&] { return square.with_lds(orders); });
  check_rejected("with_orders: the view has 2 rows and 1 cols", [&] {
    return col_major(static_cast<float*>(nullptr), {.rows = 2, .cols = 1, .count = 2}).with_orders(orders);
  });
  check_rejected("b has orders of its own", [&] { return potrs_explain(square, square.with_orders(orders)); });
  check_rejected("different arrays of orders",
                 [&] { return potrf_explain(square.with_orders(orders), square.with_orders(others), nullptr); });
  if (on_gpu)
    check_rejected("it does not take mixed sizes",
                   [&] { return potrf_explain(square.with_orders(orders), nullptr, {.choice = "vendor"}); });
}
