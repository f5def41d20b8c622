// gaussian_logpdf and its gradient, beyond what the contract asks of every operation.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "contract/trial.cuh"
#include "support/ragged.hpp"

using namespace batchol;
using namespace batchol::test;

namespace {

template <Scalar T, class Test>
void for_each_gaussian(Test test) {
  for_each_subject<T>([&](const Subject<T>& subject) {
    if (subject.name.starts_with(GaussianLogpdf::name)) test(subject);
  });
}

template <Scalar T>
struct Gradients {
  Matrices<T> a, x;
};

/// From each choice in turn.
template <Scalar T, class Test>
void for_each_gradient(const Matrices<T>& a, const Matrices<T>& x, const std::vector<Real<T>>& weights, bool factored,
                       Test test) {
  const Batch<T> squares = col_major(static_cast<T*>(nullptr), {.rows = a.n, .cols = a.n, .count = a.count});
  const Batch<T> points = col_major(static_cast<T*>(nullptr), {.rows = a.n, .cols = x.cols, .count = x.count});
  for (const auto choice : choices_in(gaussian_logpdf_backward_explain(squares, points, nullptr, squares, points))) {
    INFO(choice, ", n = ", a.n, ", factored = ", factored);
    const bool on_host = choice == Host::name;
    Stored given(a, {}, on_host);
    Stored given_points(x, {.whole = true}, on_host);
    Stored a_bar(a, {.whole = true}, on_host);
    Stored x_bar(x, {.whole = true}, on_host);
    const Results out_bar(weights, on_host);
    with_policy(choice, Uplo::lower, [&]<class Policy>(GaussianOptions options) {
      options.factored = factored;
      gaussian_logpdf_backward<Policy>(given.view(), given_points.view(), out_bar.get(), a_bar.view(), x_bar.view(),
                                       options);
    });
    test(Gradients<T>{a_bar.result().l, x_bar.result().l});
  }
}

template <Scalar T>
double largest_difference(const std::vector<T>& found, const std::vector<T>& expected) {
  double largest = 0;
  for (std::size_t e = 0; e < found.size(); ++e)
    largest = tools::worse(largest, cuda::std::abs(found[e] - expected[e]));
  return largest;
}

}  // namespace

TEST_CASE_TEMPLATE("a density and its gradients have their known values", T, ALL_SCALARS) {
  // A^-1 is [[5, -2], [-2, 4]] / 16, so A^-1 x is (1, 0), and x^H A^-1 x is 4.
  Data<T> data(copies_of<T>({{4}, {2, 5}}), 1);
  data.b = sides_of<T>({{4}, {2}});
  const double real = -(4 + std::log(16) + 2 * std::log(2 * std::numbers::pi)) / 2;
  const double circular = -(4 + std::log(16) + 2 * std::log(std::numbers::pi));
  const Real<T> c = RealScalar<T> ? 0.5 : 1;
  for_each_gaussian<T>([&](const Subject<T>& subject) {
    if (subject.signature.weighted) return;
    for_each_choice(subject, data, {}, [&](Trial<T>& trial) {
      CHECK(trial.result().reals[0] == doctest::Approx(RealScalar<T> ? real : circular).epsilon(8 * roundoff<T>));
    });
  });
  for_each_gradient<T>(data.a, data.b, {16}, false, [&](const Gradients<T>& found) {
    CHECK(largest_difference<T>(found.a.elements, {11 * c, 2 * c, 2 * c, -4 * c}) < 64 * roundoff<T>);
    CHECK(largest_difference<T>(found.x.elements, {-32 * c, 0}) < 64 * roundoff<T>);
  });
  for_each_gradient<T>(data.l, data.b, {16}, true, [&](const Gradients<T>& found) {
    CHECK(largest_difference<T>(found.a.elements, {48 * c, 0, 0, -16 * c}) < 256 * roundoff<T>);
  });
}

TEST_CASE_TEMPLATE("a covariance may have many points", T, ALL_SCALARS) {
  for (const Size size : {Size{3, 5, 1100}, Size{13, 2, 300}, on_gpu ? Size{70, 3, 5000} : Size{20, 1, 530}}) {
    const Data<T> data(size);
    for_each_gaussian<T>([&](const Subject<T>& subject) {
      for_each_choice(subject, data, odd_storages[size.n % 4], [](Trial<T>& trial) { trial.checked_result(); });
    });
  }
}

TEST_CASE_TEMPLATE("a shared covariance's gradient is summed over all items of points", T, ALL_SCALARS) {
  for (const bool factored : {false, true}) {
    const Data<T> data(Size{11, 1, 6});
    Matrices<T> items = data.b;
    items.cols = 2;
    items.count = 3;
    const std::vector<Real<T>> weights = {1, -2, 0, 3, 0.5, 1};
    const Matrices<T>& a = factored ? data.l : data.a;
    std::vector<Gradients<T>> as_one;
    for_each_gradient<T>(a, data.b, weights, factored, [&](const Gradients<T>& found) { as_one.push_back(found); });
    for_each_gradient<T>(a, items, weights, factored, [&](const Gradients<T>& found) {
      for (const auto part : {&Gradients<T>::a, &Gradients<T>::x}) {
        const std::vector<T>& expected = (as_one[0].*part).elements;
        CHECK(largest_difference((found.*part).elements, expected) <
              200 * roundoff<T> * largest_difference(std::vector<T>(expected.size()), expected));
      }
    });
  }
}

TEST_CASE_TEMPLATE("what has no weight has no gradient, even if it fails", T, ALL_SCALARS) {
  for (const int n : {5, 35}) {
    Data<T> data(Size{n, 3, 2});
    for (const int item : {0, 1}) data.a(item, 3, 3) = data.l(item, 3, 3) = 0;
    data.b(2, 1, 0) = not_a_number<T>;
    for (const bool factored : {false, true}) {
      for_each_gradient<T>(factored ? data.l : data.a, data.b, {0, 0, 0, 1, 0, 1}, factored,
                           [&](const Gradients<T>& found) {
                             CHECK(items_of(found.a, {0}).elements == std::vector<T>(n * n));
                             CHECK(items_of(found.x, {0}).elements == std::vector<T>(2 * n));
                             CHECK(!detail::is_finite(found.a[1](n - 1, 0)));
                             CHECK(found.x[1](0, 0) == T(0));
                             CHECK(!detail::is_finite(found.x[1](0, 1)));
                             CHECK(std::ranges::all_of(items_of(found.a, {2}).elements, detail::is_finite<T>));
                             CHECK(std::ranges::all_of(items_of(found.x, {2}).elements, detail::is_finite<T>));
                           });
    }
  }
}

TEST_CASE("a density and its gradients follow each item's order") {
  using T = tools::Complex32;
  const std::vector<int> orders = {3, 16, 0, -1, 9, 5};
  const std::vector<Matrices<T>> items = spd_items<T>(orders, 16);
  const Matrices<T> points = noise_batch<T>({.n = 16, .count = 6, .cols = 2});
  for (const std::string_view choice : {"host", "tiny", "warp_tasks", "composed"}) {
    CAPTURE(choice);
    const bool on_host = choice == Host::name;
    Ragged a(items, {.padding = 1}, on_host, /*cramped=*/5);
    Stored x(points, {.whole = true}, on_host);
    Stored x_bar(points, {.whole = true}, on_host);
    const Matrices<T> unwritten = noise_batch<T>({.n = 16, .count = 6});
    Stored a_bar(unwritten, {.whole = true}, on_host);
    const Results<float> out(12, on_host);
    const Results<int> info(6, on_host);
    const Results weights(std::vector<float>(12, 1), on_host);
    const Batch<T> mixed = a.view(16, orders);
    with_policy(choice, Uplo::lower, [&]<class Policy>(const Options& options) {
      gaussian_logpdf<Policy>(mixed, x.view(), out.get(), info.get(), options);
      gaussian_logpdf_backward<Policy>(mixed, x.view(), weights.get(), a_bar.view(), x_bar.view(), options);
    });
    CHECK(info.values() == std::vector{0, 0, 0, -1, 0, -1});
    const Gradients<T> found = {a_bar.result().l, x_bar.result().l};
    for (int item = 0; item < 6; ++item) {
      CAPTURE(item);
      const int n = info.values()[item] == 0 ? orders[item] : 0;
      Gradients<T> expected = {items_of(unwritten, {item}), items_of(points, {item})};
      const Batch<T> own = expected.x.view().block(0, 0, n, 2);
      const Batch<const T> alone = items[item].view().block(0, 0, n, n);
      const Batch<const T> given = points.view().slice(item, 1).block(0, 0, n, 2);
      std::array<float, 2> density = {};
      int status = 0;
      gaussian_logpdf<Host>(alone, given, density.data(), &status);
      gaussian_logpdf_backward<Host>(alone, given, weights.values().data(), expected.a.view().block(0, 0, n, n), own);
      CHECK(std::isnan(out.values()[2 * item + 1]) == (info.values()[item] != 0));
      if (info.values()[item] == 0) CHECK(out.values()[2 * item + 1] == doctest::Approx(density[1]));
      CHECK(largest_difference(items_of(found.a, {item}).elements, expected.a.elements) < 1e-3);
      CHECK(largest_difference(items_of(found.x, {item}).elements, expected.x.elements) < 1e-4);
    }
  }
}
