// least_squares: any number of rows, any condition and scale, and columns that depend on each other.
#include <algorithm>
#include <cmath>
#include <limits>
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

/// The matrix times I - 2 v v^H, for a random v of unit length: from the left, on the rows.
void reflect(Dense& a, int seed) {
  std::vector<Dense::Value> v(a.rows);
  long double squares = 0;
  for (int row = 0; row < a.rows; ++row) squares += std::norm(v[row] = tools::noise(seed * a.rows + row));
  for (int col = 0; col < a.cols; ++col) {
    Dense::Value along = 0;
    for (int row = 0; row < a.rows; ++row) along += v[row] * a(row, col);
    for (int row = 0; row < a.rows; ++row) a(row, col) -= v[row] * along * (2 / squares);
  }
}

template <Scalar T>
T rounded(Dense::Value z) {
  if constexpr (ComplexScalar<T>) return {static_cast<Real<T>>(z.real()), static_cast<Real<T>>(z.imag())};
  if constexpr (RealScalar<T>) return static_cast<T>(z.real());
}

/// Item b has the condition number `conditions[b]`: its singular values fall evenly in their logarithms, or in odd
/// items all but one are equal.
template <Scalar T>
Matrices<T> conditioned(int m, int n, const std::vector<double>& conditions) {
  Matrices<T> x({.n = m, .count = static_cast<int>(conditions.size()), .cols = n});
  for (int item = 0; item < x.count; ++item) {
    Dense a(n, m);
    for (int k = 0; k < n; ++k) {
      const double power = item % 2 == 0 ? k / (n - 1.0) : static_cast<double>(k == 0);
      const long double value = std::pow(conditions[item], -power);
      a(k, k) = std::polar<long double>(value, ComplexScalar<T> ? k : 0);
    }
    for (int k = 0; k < n; ++k) reflect(a, item * n + k);
    a = a.adjoint();
    for (int k = 0; k < std::min(m, 40); ++k) reflect(a, item * n + k);
    for (int e = 0; e < m * n; ++e) x(item, e % m, e / m) = rounded<T>(a.elements[e]);
  }
  return x;
}

/// X W, rounded once.
template <Scalar T>
Matrices<T> product(const Matrices<T>& x, const Matrices<T>& w) {
  Matrices<T> y({.n = x.n, .count = x.count, .cols = w.cols});
  for (int item = 0; item < x.count; ++item) {
    const Dense left = dense(x, item);
    const Dense right = dense(w, item);
    for (int e = 0; e < y.n * y.cols; ++e) {
      Dense::Value sum = 0;
      for (int k = 0; k < w.n; ++k) sum += left(e % y.n, k) * right(k, e / y.n);
      y(item, e % y.n, e / y.n) = rounded<T>(sum);
    }
  }
  return y;
}

/// Relative, in the Frobenius norm.
template <Scalar T>
double distance(const Matrices<T>& found, const Matrices<T>& right, int item) {
  const auto elements = [&](const Matrices<T>& w) {
    return tools::Vector(dense(w, item).elements.data(), w.n * w.cols);
  };
  return static_cast<double>(tools::length(elements(found) - elements(right)) / tools::length(elements(right)));
}

/// Each element of each item of W is within that relative `tolerance` of the `right` one.
template <Scalar T>
void check_fit(const Matrices<T>& x, const Matrices<T>& y, double ridge, const Matrices<T>& right, double tolerance) {
  for_each_fit(x, y, ridge, [&](const Matrices<T>& w, const std::vector<int>& info) {
    CHECK(info == std::vector<int>(x.count));
    for (std::size_t e = 0; e < w.elements.size(); ++e)
      CHECK(detail::magnitude(w.elements[e] - right.elements[e]) <= tolerance * detail::magnitude(right.elements[e]));
  });
}

template <Scalar T>
Matrices<T> ones(int n) {
  Matrices<T> w({.n = n, .cols = 1});
  std::ranges::fill(w.elements, T(1));
  return w;
}

}  // namespace

TEST_CASE_TEMPLATE("a fit's error grows with the condition number, not with its square", T, ALL_SCALARS) {
  std::vector<double> conditions = {2};
  while (conditions.back() * roundoff<T> < 1)
    conditions.push_back(conditions.back() * (conditions.back() < 100 ? 1.6 : sizeof(Real<T>) * 2.5));
  conditions.pop_back();
  for (const auto& [m, n, k] : on_gpu ? std::vector<Fit>{{2, 2, 1},
                                                         {17, 3, 4},
                                                         {64, 5, 1},
                                                         {30, 7, 1},
                                                         {200, 33, 6},
                                                         {300, 130, 2},
                                                         {5000, 12, 40}}
                                      : std::vector<Fit>{{2, 2, 1}, {17, 3, 2}, {30, 7, 2}}) {
    const auto x = conditioned<T>(m, n, conditions);
    const auto right = noise_batch<T>({.n = n, .count = x.count, .cols = k});
    for_each_fit(x, product(x, right), 0, [&](const Matrices<T>& w, const std::vector<int>& info) {
      for (int item = 0; item < x.count; ++item) {
        CAPTURE(conditions[item]);
        const double bound = conditions[item] * roundoff<T>;
        if (bound < 0.01) CHECK(info[item] == 0);
        if (info[item] == 0) CHECK(distance(w, right, item) < 10 * bound);
      }
    });
  }
}

TEST_CASE_TEMPLATE("QR's result does not depend on how the rows and columns are cut up", T, ALL_SCALARS) {
  for (const auto& [m, n, k] : std::vector<Fit>{{40, 35, 1}, {20, 3, 34}, {on_gpu ? 70'000 : 4700, 2, 1}}) {
    if (is_slow<T> && m > 1000) continue;
    auto x = conditioned<T>(m, n, {300});
    // The parts of a tall problem then differ in scale.
    for (int e = 0; e < m * n; ++e) x.elements[e] *= e % m < m / 2 ? 1.0F : 4.0F;
    const auto right = noise_batch<T>({.n = n, .cols = k});
    for_each_fit(x, product(x, right), 0, [&](const Matrices<T>& w, const std::vector<int>& info) {
      CHECK(info == std::vector{0});
      CHECK(distance(w, right, 0) < 3000 * roundoff<T>);
    });
  }
}

TEST_CASE("a line through years, a polynomial, and two columns that nearly agree") {
  Matrices<float> years({.n = 30, .cols = 2});
  for (int e = 0; e < 60; ++e) years.elements[e] = static_cast<float>(e < 30 ? 1 : 1960 + e);
  check_fit(years, product(years, ones<float>(2)), 0, ones<float>(2), 0.1);

  Matrices<float> powers({.n = 100, .cols = 7});
  for (int e = 0; e < 700; ++e) powers.elements[e] = static_cast<float>(std::pow(e % 100 / 99.0, e / 100));
  check_fit(powers, product(powers, ones<float>(7)), 0, ones<float>(7), 2e-3);

  const auto twins = sides_of<double>({{1, 1}, {1, 1 + 1e-8}});
  const auto difference = sides_of<double>({{1}, {-1}});
  check_fit(twins, product(twins, difference), 0, difference, 1e-7);
}

TEST_CASE_TEMPLATE("a fit is right over the whole range of the scalar", T, ALL_SCALARS) {
  using R = Real<T>;
  constexpr int top = std::numeric_limits<R>::max_exponent - 3;
  const auto x = conditioned<T>(9, 2, {2});
  auto right = noise_batch<T>({.n = 2, .cols = 1});
  for (T& element : right.elements) element += R{2};
  const auto y = product(x, right);
  struct Exponents {
    int first, second, y;
  };
  for (const auto [first, second, of_y] : std::vector<Exponents>{{-top / 2, -top / 2, -top + 10},
                                                                 {top / 4, top / 4, top},
                                                                 {top, top, top},
                                                                 {-top + 10, -top + 10, -top + 10},
                                                                 {top - 10, -top + 10, 0},
                                                                 {-top / 5, 0, -top + 10},
                                                                 {0, 0, top / 2 + 10}}) {
    INFO("exponents ", first, ", ", second, ", ", of_y);
    auto [scaled_x, scaled_y, w] = std::tuple(x, y, right);
    for (int e = 0; e < 18; ++e) scaled_x.elements[e] *= std::ldexp(R{1}, e < 9 ? first : second);
    for (T& element : scaled_y.elements) element *= std::ldexp(R{1}, of_y);
    for (int e = 0; e < 2; ++e) w.elements[e] *= std::ldexp(R{1}, of_y - (e == 0 ? first : second));
    check_fit(scaled_x, scaled_y, 0, w, 30 * roundoff<T>);
  }
}

TEST_CASE("single numbers near the ends of the range, with a ridge that is far larger or smaller than their squares") {
  const auto check = [](float x, float y, double ridge, float w) {
    INFO("x = ", x, ", y = ", y, ", ridge = ", ridge);
    check_fit(sides_of<float>({{x}}), sides_of<float>({{y}}), ridge, sides_of<float>({{w}}), 1e-6);
  };
  check(1e-18F, 1e-30F, 0, 1e-12F);
  check(1e10F, 1e30F, 0, 1e20F);
  check(1e-30F, 1, 1, 1e-30F);
  check(1e-30F, 1, 1e-60, 5e29F);
  check(0x1p-140F, 0x1p-130F, 0, 1024);
}

TEST_CASE_TEMPLATE("columns that depend on each other are reported, and give NaN", T, ALL_SCALARS) {
  const auto check_deficient = [](const Matrices<T>& x, int least_column) {
    const auto y = noise_batch<T>({.n = x.n, .count = x.count, .cols = 2});
    for_each_fit(x, y, 0, [&](const Matrices<T>& w, const std::vector<int>& info) {
      CHECK(std::ranges::min(info) >= least_column);
      CHECK(std::ranges::none_of(w.elements, [](T element) { return detail::is_finite(element); }));
    });
  };
  const int count = on_gpu ? 2000 : 8;
  check_deficient(noise_batch<T>({.n = 3, .count = count, .cols = 4}), 4);
  for (const int m : {4, 50}) {
    auto x = noise_batch<T>({.n = m, .count = count, .cols = 4});
    for (int e = 0; e < m * count; ++e) x(e / m, e % m, 2) = x(e / m, e % m, 0) + x(e / m, e % m, 1);
    check_deficient(x, 3);
  }
  // An intercept beside a variable for each category: all its sums are of like terms.
  for (const int m : on_gpu ? std::vector{30, 2048, 1'000'000} : std::vector{is_slow<T> ? 30 : 2048}) {
    Matrices<T> x({.n = m, .cols = 4});
    for (int row = 0; row < m; ++row) x(0, row, 0) = x(0, row, 1 + row % 3) = Real<T>{0.1};
    check_deficient(x, 4);
  }
}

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

TEST_CASE_TEMPLATE("each item may have a ridge of its own, and fails alone if that is out of range", T, ALL_SCALARS) {
  const std::vector<double> ridges = {0, 2, -1e-3, 0.25, std::numeric_limits<double>::infinity()};
  const auto x = noise_batch<T>({.n = 9, .count = 5, .cols = 3});
  const auto y = noise_batch<T>({.n = 9, .count = 5, .cols = 2});
  const Matrices<T> blank({.n = 3, .count = 5, .cols = 2});
  for (const std::string_view choice : {Host::name, Tiny::name, Cta::name, Composed::name}) {
    CAPTURE(choice);
    const bool on_host = choice == Host::name;
    Stored design(x, {.whole = true}, on_host);
    Stored targets(y, {.whole = true}, on_host);
    Stored own(blank, {.whole = true}, on_host);
    const tools::DeviceArray<double> on_device(ridges);
    with_policy(choice, Uplo::lower, [&]<class Policy>(LeastSquaresOptions options) {
      options.ridge = 0.5;
      options.workspace = Workspace::min;
      least_squares<Policy>(design.view(), targets.view(), on_host ? ridges.data() : on_device.get(), own.view(),
                            own.info(), options);
      CHECK(own.result().info == std::vector{0, 0, 1, 0, 1});
      CHECK(!detail::is_finite(own.result().l[2](0, 0)));
      for (const int item : {0, 1, 3}) {
        Stored common(blank, {.whole = true}, on_host);
        options.ridge = 0.5 + ridges[item];
        least_squares<Policy>(design.view(), targets.view(), common.view(), common.info(), options);
        CHECK(items_of(own.result().l, {item}).elements == items_of(common.result().l, {item}).elements);
      }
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
