// pstrf: the rank, the order of the pivots, and where it stops.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include <batchol/pstrf.cuh>

#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

template <Scalar T>
struct Pivoted {
  Matrices<T> l;
  std::vector<int> pivots, rank;
};

/// Calls `test(result)` for each choice.
template <Scalar T, class Test>
void for_each_pstrf(const Matrices<T>& a, const PstrfOptions& limits, Test test, const std::vector<int>& orders = {}) {
  for (const auto choice : choices_in(pstrf_explain(shape_only<T>(a.n, a.count), nullptr, nullptr))) {
    INFO(choice, ", n = ", a.n);
    const bool on_host = choice == Host::name;
    Stored stored(a, both_triangles[a.n % 2], on_host);
    const Results<int> pivots(a.n * a.count, on_host);
    const Results<int> sizes(orders, on_host);
    with_policy(choice, both_triangles[a.n % 2].uplo, [&]<class Policy>(PstrfOptions options) {
      options.tolerance = limits.tolerance;
      options.max_rank = limits.max_rank;
      pstrf<Policy>(orders.empty() ? stored.view() : stored.view().with_orders(sizes.get()), pivots.get(),
                    stored.info(), options);
    });
    const Factored<T> result = stored.result();
    test(Pivoted<T>{result.l, pivots.values(), result.info});
  }
}

/// Items of those ranks.
template <Scalar T>
Matrices<T> semidefinite(int n, const std::vector<int>& ranks) {
  Matrices<T> a({.n = n, .count = static_cast<int>(ranks.size())});
  const auto x = noise_batch<T>({.n = n, .count = a.count, .cols = 2 * n});
  for (int e = 0; e < std::ssize(a.elements); ++e) {
    const int item = e / n / n;
    for (int k = 0; k < (ranks[item] == n ? 2 * n : ranks[item]); ++k)
      a.elements[e] += x[item](e % n, k) * detail::conjugate(x[item](e / n % n, k));
  }
  return a;
}

/// The first pivots by their definition, in extended precision: each is the largest diagonal entry of a Schur
/// complement.
std::vector<int> exact_pivots(Dense a, int n, int steps) {
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  for (auto next = order.begin(); next != order.begin() + steps; ++next) {
    std::iter_swap(next, std::ranges::max_element(next, order.end(), {}, [&](int k) { return a(k, k).real(); }));
    for (auto i = next + 1; i != order.end(); ++i) {
      for (auto j = next + 1; j != order.end(); ++j) a(*i, *j) -= a(*i, *next) * a(*next, *j) / a(*next, *next).real();
    }
  }
  return order;
}

template <Scalar T>
void check_pivoted(const Matrices<T>& a, const Pivoted<T>& result, int item, int n, int rank, bool is_whole) {
  CAPTURE(item);
  REQUIRE(result.rank[item] == rank);
  const Dense whole = dense(a, item).hermitian();
  const std::vector<int> pivots(result.pivots.begin() + item * a.n, result.pivots.begin() + item * a.n + n);
  REQUIRE(pivots == exact_pivots(whole, n, rank));
  Matrices<T> permuted({.n = a.n, .count = a.count});
  int uncleared = 0;
  for (int col = 0; col < n; ++col) {
    for (int row = col; row < n; ++row) {
      permuted(item, row, col) = pivots[row] >= pivots[col] ? a[item](pivots[row], pivots[col])
                                                            : detail::conjugate(a[item](pivots[col], pivots[row]));
      uncleared += col >= rank && result.l[item](row, col) != T(0) ? 1 : 0;
    }
  }
  CHECK(uncleared == 0);
  CHECK(error_of(permuted, result.l, item, is_whole ? n : rank).lapack < 30);
}

}  // namespace

TEST_CASE_TEMPLATE("pstrf finds the rank, with the pivots of its definition", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{9, 32, 70, 131} : std::vector{9, 21, 70}) {
    const std::vector<int> ranks = {n / 2, 0, n, 1, std::min(32, n / 2)};
    const auto a = semidefinite<T>(n, ranks);
    for_each_pstrf(a, {.tolerance = 1e-3}, [&](const Pivoted<T>& result) {
      for (int item = 0; item < a.count; ++item) check_pivoted(a, result, item, n, ranks[item], true);
    });
  }
}

TEST_CASE_TEMPLATE("pstrf fails an indefinite item, wherever it would have stopped", T, ALL_SCALARS) {
  Matrices<T> small({.n = 2, .count = 4});
  small.assign(0, copies_of<T>({{1}, {2, 1}}));
  small.assign(1, copies_of<T>({{-1}, {0, -1}}));
  small.assign(2, copies_of<T>({{0}, {0, -1}}));
  small.assign(3, copies_of<T>({{1}, {1, 1}}));
  for_each_pstrf(small, {}, [](const Pivoted<T>& result) { CHECK(result.rank == std::vector{-1, -1, -1, 1}); });
  for_each_pstrf(small, {.max_rank = 0},
                 [](const Pivoted<T>& result) { CHECK(result.rank == std::vector{0, -1, -1, 0}); });
  for_each_pstrf(small, {.tolerance = 1},
                 [](const Pivoted<T>& result) { CHECK(result.rank == std::vector{0, 0, 0, 0}); });

  for (const int n : {20, 40}) {
    auto a = semidefinite<T>(n, {3, 16, n - 8, n - 8});
    for (int item = 0; item < 3; ++item) a(item, n - 2, n - 2) -= Real<T>{0.05};
    for_each_pstrf(a, {.tolerance = 1e-3},
                   [&](const Pivoted<T>& result) { CHECK(result.rank == std::vector{-1, -1, -1, n - 8}); });
  }
}

TEST_CASE("pstrf takes kernel matrices in float for semidefinite, at any tolerance") {
  for (const int n : {8, 30, on_gpu ? 500 : 50}) {
    Matrices<float> a({.n = n, .count = 4});
    for (int e = 0; e < std::ssize(a.elements); ++e) {
      const int item = e / n / n;
      const auto point = [&](int k) { return tools::noise(item * n + k) * static_cast<float>(1 + 2 * item); };
      const float x = point(e % n);
      const float y = point(e / n % n);
      a.elements[e] = std::exp(-(x * x + y * y - 2 * x * y) / 2);
    }
    for (const std::optional<double> tolerance : {std::optional<double>(), std::optional(0.0)}) {
      for_each_pstrf(a, {.tolerance = tolerance},
                     [](const Pivoted<float>& result) { CHECK(std::ranges::min(result.rank) > 2); });
    }
  }
}

TEST_CASE("pstrf stops at max_rank, and follows each item's order") {
  for (const auto& [n, most] :
       {std::pair(40, 0), {40, 5}, {40, 32}, {40, 33}, {40, 1000}, {8, 0}, {14, 5}, {30, 1000}}) {
    CAPTURE(most);
    const auto a = semidefinite<double>(n, {n, n, 3, n});
    for_each_pstrf(a, {.max_rank = most},
                   [&](const Pivoted<double>& result) {
                     check_pivoted(a, result, 0, n, std::min(most, n), false);
                     check_pivoted(a, result, 1, 7, std::min(most, 7), false);
                     check_pivoted(a, result, 2, n, std::min(most, 3), false);
                     CHECK(result.rank[3] == -1);
                   },
                   {n, 7, n, n + 1});
  }
}

TEST_CASE("pstrf takes the first of equal entries, and reports what is not finite") {
  auto a = copies_of<float>({{1}, {0, 4}, {0, 0, 4}, {0, 0, 0, 1}}, 4);
  a(1, 3, 3) = infinity<float>;
  a(2, 3, 1) = not_a_number<float>;
  a(3, 0, 0) = -1e-6F;
  for_each_pstrf(a, {}, [](const Pivoted<float>& result) {
    CHECK(result.rank == std::vector{4, -1, -1, 3});
    CHECK(std::vector(result.pivots.begin(), result.pivots.begin() + 4) == std::vector{1, 2, 0, 3});
  });
  check_rejected("tolerance is -1",
                 [] { return pstrf_explain(shape_only<float>(4), nullptr, nullptr, {.tolerance = -1}); });
  check_rejected("max_rank is -2",
                 [] { return pstrf_explain(shape_only<float>(4), nullptr, nullptr, {.max_rank = -2}); });
}
