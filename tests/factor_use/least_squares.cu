// least_squares with more or fewer rows than columns.
#include <algorithm>
#include <vector>

#include <batchol/least_squares.cuh>

#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

struct Fit {
  int m, n, k;
};

/// Calls `test(w, info)` for each choice.
template <Scalar T, class Test>
void for_each_fit(const Matrices<T>& x, const Matrices<T>& y, double ridge, Test test) {
  const Matrices<T> blank({.n = x.cols, .count = x.count, .cols = y.cols});
  Matrices<T> shape = blank;
  for (const auto choice : choices_in(least_squares_explain(x.view(), y.view(), shape.view(), nullptr))) {
    INFO(choice, ", m = ", x.n, ", n = ", x.cols, ", k = ", y.cols);
    Stored design(x, {.layout = static_cast<Layout>(x.n % 2), .padding = 1, .whole = true}, choice == Host::name);
    Stored targets(y, {.whole = true}, choice == Host::name);
    Stored w(blank, {.whole = true}, choice == Host::name);
    with_policy(choice, Uplo::lower, [&]<class Policy>(LeastSquaresOptions options) {
      options.ridge = ridge;
      least_squares<Policy>(design.view(), targets.view(), w.view(), w.info(), options);
    });
    const Factored<T> result = w.result();
    test(result.l, result.info);
  }
}

}  // namespace

TEST_CASE_TEMPLATE("least_squares solves the normal equations, for any number of rows", T, ALL_SCALARS) {
  for (const auto& [m, n, k] : std::vector<Fit>{{3, 10, 1},
                                                {75, 17, 9},
                                                {on_gpu ? 100'000 : 2100, 3, 1},
                                                {on_gpu ? 200 : 64, on_gpu ? 128 : 40, 1},
                                                {37, 45, 1}}) {
    const auto x = noise_batch<T>({.n = m, .count = 2, .cols = n});
    auto y = noise_batch<T>({.n = m, .count = 2, .cols = k});
    std::ranges::reverse(y.elements);
    for_each_fit(x, y, tools::LeastSquaresRecipe::ridge, [&](Matrices<T> w, const std::vector<int>& info) {
      CHECK(info == std::vector{0, 0});
      HostJudge<T> judge = {1, 1};
      CHECK(tools::LeastSquaresRecipe::is_right(judge, tools::Inputs<T>{x.view(), x.view(), y.view(), x.view()},
                                                Operands<T>{w.view(), w.view(), w.view(), nullptr, nullptr}));
    });
  }
}

TEST_CASE("least_squares reports a column of zeros unless there is a ridge, and with no rows gives zero") {
  auto x = noise_batch<double>({.n = 9, .count = 2, .cols = 4});
  for (int row = 0; row < 9; ++row) x(1, row, 2) = 0;
  const auto y = noise_batch<double>({.n = 9, .count = 2, .cols = 1});
  for_each_fit(x, y, 0, [](const auto&, const auto& info) { CHECK(info == std::vector{0, 3}); });
  for_each_fit(x, y, 1e-3, [](const auto&, const auto& info) { CHECK(info == std::vector{0, 0}); });
  for_each_fit(Matrices<double>({.n = 0, .cols = 4}), Matrices<double>({.n = 0, .cols = 1}), 1,
               [](const auto& w, const auto&) { CHECK(w.elements == std::vector<double>(4)); });

  const auto square = shape_only<double>(4);
  const int order = 4;
  check_rejected("ridge is -1", [&] { return least_squares_explain(square, square, square, nullptr, {.ridge = -1}); });
  check_rejected("mixed sizes",
                 [&] { return least_squares_explain(square.with_orders(&order), square, square, nullptr); });
}
