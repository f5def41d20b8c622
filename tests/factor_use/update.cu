// potrf_update: downdates, singular factors, and long runs.
#include <cmath>
#include <vector>

#include <batchol/potrf_update.cuh>

#include "contract/trial.cuh"
#include "support/ragged.hpp"

using namespace batchol;
using namespace batchol::test;

namespace {

/// Calls `test(result)` with each choice's update or downdate.
template <Scalar T, class Test>
void for_each_update(const Matrices<T>& l, const Matrices<T>& x, bool downdate, Test test) {
  for_each_result(
      l, x, {both_factor_triangles[l.n % 2]},
      [](auto factors, auto vectors, auto options) { return potrf_update_explain(factors, vectors, nullptr, options); },
      [&]<class Policy>(auto factors, auto vectors, int* info, UpdateOptions options) {
        options.downdate = downdate;
        potrf_update<Policy>(factors, vectors, info, options);
      },
      [&](auto, auto, Stored<T>& factors, const Matrices<T>& after) {
        CHECK(after.elements == x.elements);
        test(factors.result());
      });
}

/// A + X X^H, of A's lower triangle.
template <Scalar T>
Matrices<T> plus_outer(Matrices<T> a, const Matrices<T>& x) {
  for (int e = 0; e < a.count * a.n * a.n; ++e) {
    const int item = e / a.n / a.n;
    for (int k = 0; k < x.cols; ++k)
      a.elements[e] += x[item](e % a.n, k) * detail::conjugate(x[item](e / a.n % a.n, k));
  }
  return a;
}

/// The same update of a real factor, by Householder's QR of the stack of L^T and x^T.
void update_by_qr(Matrix<float> l, std::vector<float> x) {
  for (int j = 0; j < std::ssize(x); ++j) {
    if (x[j] == 0) continue;
    const float beta = -std::copysign(std::hypot(l(j, j), x[j]), l(j, j));
    const float tau = (beta - l(j, j)) / beta;
    const float v = x[j] / (l(j, j) - beta);
    l(j, j) = beta;
    for (int i = j + 1; i < std::ssize(x); ++i) {
      const float step = tau * (l(i, j) + v * x[i]);
      l(i, j) -= step;
      x[i] -= step * v;
    }
  }
}

}  // namespace

TEST_CASE_TEMPLATE("a downdate takes vectors out again, and one that goes too far fails alone", T, ALL_SCALARS) {
  for (const Size size : {Size{1, 3, 1}, Size{13, 3, 2}, Size{on_gpu ? 150 : 38, 3, 5}}) {
    const auto a = spd_batch<T>({.n = size.n, .count = size.count});
    auto x = noise_batch<T>(size);
    const auto l = factors_of(plus_outer(a, x));
    x(1, size.n / 2, size.cols - 1) = 100;
    for_each_update(l, x, true, [&](const Factored<T>& result) {
      CHECK(result.info == std::vector{0, size.n / 2 + 1, 0});
      CHECK(std::isnan(cuda::std::real(result.l[1](size.n / 2, size.n / 2))));
      for (int item = 0; item < 3; ++item)
        CHECK(error_of(a, result.l, item, item == 1 ? size.n / 2 : size.n).lapack < 30);
    });
  }
}

TEST_CASE("many vectors go into a large factor, in more passes than run at once") {
  const Size size = {on_gpu ? 700 : 170, 1, 75};
  const auto a = spd_batch<float>({.n = size.n});
  const auto x = noise_batch<float>(size);
  Stored l(factors_of(a), {});
  Stored vectors(x, {.whole = true});
  potrf_update(l.view(), vectors.view(), l.info(), {.choice = spelling<Wavefront<1, 8>>});
  CHECK(l.result().info == std::vector{0});
  CHECK(error_of(plus_outer(a, x), l.result().l, 0, size.n).lapack < 30);
}

TEST_CASE_TEMPLATE("an update of zero gives the factor of X X^H, whatever its rank and scale", T, ALL_SCALARS) {
  for (const Size size : {Size{6, 1, 2}, Size{35, 1, 37}}) {
    const Matrices<T> zero({.n = size.n});
    auto x = noise_batch<T>(size);
    for (int col = 0; col < size.cols && size.cols < size.n; ++col) x(0, size.cols, col) = 0;  // a zero in the result
    // At the last two, every square underflows or overflows.
    for (const Real<T> scale :
         {Real<T>{1}, std::numeric_limits<Real<T>>::min() * 0x1p30F, 0x1p-10F / std::numeric_limits<Real<T>>::min()}) {
      CAPTURE(scale);
      auto scaled = x;
      for (T& element : scaled.elements) element *= scale;
      for_each_update(zero, scaled, false, [&](Factored<T> result) {
        for (T& element : result.l.elements) element /= scale;
        CHECK(result.info == std::vector{size.cols < size.n ? size.cols + 1 : 0});
        CHECK(error_of(plus_outer(zero, x), result.l, 0, size.n).lapack < 30);
      });
    }
  }
}

TEST_CASE_TEMPLATE("the result has a positive diagonal, whatever the factor's was", T, ALL_SCALARS) {
  const auto a = spd_batch<T>({.n = 5});
  for (const int vectors : {0, 1, 4}) {
    CAPTURE(vectors);
    auto x = noise_batch<T>({.n = 5, .cols = vectors});
    for (int col = 0; col < vectors; ++col) x(0, 0, col) = 0;
    for (const bool downdate : {false, true}) {
      auto l = factors_of(downdate ? plus_outer(a, x) : a);
      for (T& element : l.elements) element *= -1;
      if constexpr (ComplexScalar<T>) {
        for (int row = 0; row < 5; ++row) l(0, row, 0) *= T(0.6, 0.8);
      }
      for_each_update(l, x, downdate,
                      [&](const Factored<T>& result) { check_factors(downdate ? a : plus_outer(a, x), result); });
    }
  }
}

TEST_CASE("10,000 updates in a row are as accurate as QR") {
  constexpr int n = on_gpu ? 12 : 4;
  const auto x = noise_batch<float>({.n = n, .cols = 10'000});
  Matrices<float> by_qr({.n = n});
  for (int col = 0; col < x.cols; ++col) update_by_qr(by_qr.view()[0], {&x[0](0, col), &x[0](0, col) + n});
  Matrices<float> a({.n = n});
  for (int e = 0; e < n * n; ++e) {
    double sum = 0;
    for (int col = 0; col < x.cols; ++col) sum += double{x[0](e % n, col)} * x[0](e / n, col);
    a.elements[e] = static_cast<float>(sum);
  }
  const double limit = 2 * error_of(a, by_qr, 0, n).frobenius;
  for_each_update(Matrices<float>({.n = n}), x, false,
                  [&](const Factored<float>& result) { CHECK(error_of(a, result.l, 0, n).frobenius < limit); });
}

TEST_CASE("an update follows each item's order") {
  for (const std::vector<int>& orders : {std::vector{3, 20, 0, -1}, std::vector{3, 70, 0, 71}}) {
    const auto items = spd_items<double>(orders, orders[1]);
    std::vector<Matrices<double>> factors;
    std::vector<Matrices<double>> vectors;
    for (const auto& item : items) {
      factors.push_back(factors_of(item));
      vectors.push_back(noise_batch<double>({.n = item.n, .cols = 2}));
    }
    for (const auto choice :
         choices_in(potrf_update_explain(shape_only<double>(orders[1]), shape_only<double>(orders[1]), nullptr))) {
      CAPTURE(choice);
      Ragged l(factors, {}, choice == Host::name);
      Ragged x(vectors, {.whole = true}, choice == Host::name);
      Results<int> info(orders.size(), choice == Host::name);
      with_policy(choice, Uplo::lower, [&]<class Policy>(const Options& options) {
        potrf_update<Policy>(l.view(orders[1], orders), x.view(orders[1]), info, options);
      });
      CHECK(info.values() == std::vector{0, 0, 0, -1});
      CHECK(l[3].untouched());
      for (const int item : {0, 1})
        CHECK(error_of(plus_outer(items[item], vectors[item]), l[item].result().l, 0, orders[item]).lapack < 30);
    }
  }
}
