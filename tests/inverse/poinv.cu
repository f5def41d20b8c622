// poinv.
#include <algorithm>
#include <cmath>
#include <vector>

#include <batchol/poinv.cuh>

#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

/// Calls `test(result)` with each choice's inverses of `a`, out of place.
template <Scalar T, class Test>
void for_each_poinv(const Matrices<T>& a, Storages storages, bool both_triangles, Test test) {
  storages.second.uplo = storages.first.uplo;
  storages.second.whole = both_triangles;
  for (const auto choice : choices_in(poinv_explain(shape_only<T>(a.n), nullptr))) {
    INFO(choice, ", n = ", a.n, ", ", storages);
    Stored input(a, storages.first, choice == Host::name);
    Stored output(Matrices<T>({.n = a.n, .count = a.count}), storages.second, choice == Host::name);
    with_policy(choice, storages.first.uplo, [&]<class Policy>(PoinvOptions options) {
      options.both_triangles = both_triangles;
      poinv<Policy>(input.view(), output.view(), output.info(), options);
    });
    CHECK(input.untouched());
    test(output.result());
  }
}

template <Scalar T>
void check_inverse(const Matrices<T>& a, const Matrices<T>& inverse, int item) {
  CHECK(inverse_error(dense(a, item).hermitian(), dense(inverse, item).hermitian()) / roundoff<T> < 30);
}

}  // namespace

TEST_CASE_TEMPLATE("poinv gives an exactly Hermitian inverse, or potrf's info and NaN", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{3, 32, 33, 70, 96, 190, 300} : std::vector{3, 37}) {
    auto a = spd_batch<T>({.n = n, .count = 3});
    a(0, 0, 0) = -1;
    a(2, n - 1, 1) = infinity<T>;
    for (const bool both : {false, true}) {
      const Storages storages = {{.layout = both ? Layout::row_major : Layout::col_major}, {.padding = 1}};
      for_each_poinv(a, storages, both, [&](const Factored<T>& result) {
        CHECK(result.info == std::vector{1, 0, n});
        check_inverse(a, result.l, 1);
        const Dense sound = dense(result.l, 1);
        if (both) CHECK(sound.elements == sound.hermitian().elements);
        for (const int item : {0, 2}) {
          const Dense failed = both ? dense(result.l, item) : dense(result.l, item).hermitian();
          CHECK(std::ranges::all_of(failed.elements, [](auto x) { return std::isnan(x.real()); }));
        }
      });
    }
  }
}

TEST_CASE_TEMPLATE("poinv keeps its precision on very small and very large matrices", T, ALL_SCALARS) {
  const int exponent = std::numeric_limits<Real<T>>::max_exponent - 20;
  auto a = spd_batch<T>({.n = on_gpu ? 75 : 34, .count = 2});
  for (int e = 0; e < a.n * a.n; ++e) {
    a(0, e % a.n, e / a.n) *= std::ldexp(Real<T>{1}, exponent);
    a(1, e % a.n, e / a.n) *= std::ldexp(Real<T>{1}, -exponent);
  }
  for_each_poinv(a, {{.uplo = Uplo::upper}, {}}, false, [&](const Factored<T>& result) {
    for (const int item : {0, 1}) check_inverse(a, result.l, item);
  });
}

// An inverse of L that solves L W = I, and not W L = I, has a residual that grows with the condition number.
TEST_CASE_TEMPLATE("the inverse of a smooth, nearly singular covariance has a residual of a few roundoffs", T,
                   ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{24, 75, 128, 400} : std::vector{24, 43}) {
    Matrices<T> a({.n = n});
    for (int e = 0; e < n * n; ++e) {
      const int apart = e % n - e / n;
      const double distance = static_cast<double>(apart) / n;
      const double nugget = distance == 0 ? 10 * n * roundoff<T> : 0;
      a(0, e % n, e / n) = static_cast<Real<T>>(std::exp(-20 * distance * distance) + nugget);
    }
    const auto check = [&](const Factored<T>& result) {
      CHECK(result.info == std::vector{0});
      CHECK(n * inverse_error(dense(a, 0).hermitian(), dense(result.l, 0).hermitian()) / roundoff<T> < 15);
    };
    for_each_poinv(a, {}, false, check);
    for_each_inverse(false, factors_of(a), {{}}, [&](auto /*choice*/, const auto& result) { check(result); });
  }
}

TEST_CASE("poinv names an inverse that does not match") {
  check_rejected("inverse has 3 rows", [] { poinv(shape_only<float>(4), shape_only<float>(3), nullptr); });
}
