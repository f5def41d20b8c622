// Promises 1 and 2: what `info` says, and what a failure leaves behind.
#include <cmath>
#include <limits>
#include <vector>

#include "support/factor.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("info names the first pivot that is not positive and finite", T, ALL_SCALARS) {
  const Real<T> nan = not_a_number<T>;
  const Real<T> inf = infinity<T>;
  const std::vector<std::pair<Matrices<T>, int>> cases = {
      {copies_of<T>({{nan}, {nan, nan}}), 1}, {copies_of<T>({{1}, {1, 1}}), 2},
      {copies_of<T>({{1}, {2, 1}}), 2},       {copies_of<T>({{inf}, {0, 1}}), 1},
      {copies_of<T>({{1}, {0, inf}}), 2},     {copies_of<T>({{1}, {inf, 1}}), 2},
      {copies_of<T>({{-inf}, {0, 1}}), 1},    {copies_of<T>({{-0.0F}, {0, 1}}), 1},
      {copies_of<T>({{-1}, {0, -1}}), 1},     {copies_of<T>({{0x1p26F}, {0x1p26F, 0x1p26F}}), 2}};
  Matrices<T> a({.n = 2, .count = static_cast<int>(cases.size())});
  std::vector<int> info;
  for (const auto& [matrix, expected] : cases) {
    a.assign(static_cast<int>(info.size()), matrix);
    info.push_back(expected);
  }
  for_each_way<T>(2, both_triangles,
                  [&](auto choice, auto storage) { check_factors(a, factor(a, choice, storage), info); });
}

TEST_CASE_TEMPLATE("a failure leaves a valid leading block, and other items as they would have been", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{12, 31, 75, 300} : std::vector{12, 31, 75}) {
    const auto healthy = spd_batch<T>({.n = n, .count = 6});
    auto a = healthy;
    a(0, n - 1, 0) = not_a_number<T>;
    a(2, n / 2, n / 2) = -1;
    a(2, n - 2, n - 2) = -1;
    a(3, 8, 8) = infinity<T>;
    a(5, n - 3, n / 2) = infinity<T>;
    for_each_way<T>(n, {{.uplo = n == 31 ? Uplo::upper : Uplo::lower}}, [&](auto choice, auto storage) {
      const auto result = factor(a, choice, storage);
      check_factors(a, result, {n, 0, n / 2 + 1, 9, 0, n - 2});
      const auto undisturbed = factor(healthy, choice, storage);
      CHECK(same_bits(result.l[1], undisturbed.l[1], n));
      CHECK(same_bits(result.l[4], undisturbed.l[4], n));
    });
  }
}

TEST_CASE_TEMPLATE("one large matrix reports its failure too", T, ALL_SCALARS) {
  const int n = on_gpu ? 400 : 70;
  for (const Real<T> spoiler : {Real<T>{1000}, not_a_number<T>, infinity<T>}) {
    CAPTURE(spoiler);
    auto a = spd_batch<T>({.n = n});
    a(0, n - 4, 5) = spoiler;
    for_each_way<T>(n, {Storage{}},
                    [&](auto choice, auto storage) { check_factors(a, factor(a, choice, storage), {n - 3}); });
  }
}

TEST_CASE_TEMPLATE("imaginary parts on the diagonal are ignored", T, tools::Complex32, tools::Complex64) {
  for (const int n : {5, 40}) {
    const auto clean = spd_batch<T>({.n = n});
    auto a = clean;
    for (int k = 0; k < n; ++k) a(0, k, k).imag(k % 2 == 0 ? not_a_number<T> : infinity<T>);
    for_each_way<T>(n, both_triangles, [&](auto choice, auto storage) {
      const auto result = factor(a, choice, storage);
      CHECK(result.info == std::vector{0});
      CHECK(same_bits(result.l[0], factor(clean, choice, storage).l[0], n));
    });
  }
}

TEST_CASE_TEMPLATE("subnormal and huge pivots are positive", T, ALL_SCALARS) {
  using Limits = std::numeric_limits<Real<T>>;
  const Real<T> small = Limits::min() / 16;
  const auto a = copies_of<T>({{small}, {0, Limits::max()}, {small, 0, 5 * small}});
  for_each_way<T>(3, {Storage{}}, [&](auto choice, auto storage) {
    const auto result = factor(a, choice, storage);
    CHECK(result.info == std::vector{0});
    CHECK(cuda::std::real(result.l[0](0, 0)) / std::sqrt(Limits::min()) == doctest::Approx(0.25));
    CHECK(cuda::std::real(result.l[0](2, 2)) / std::sqrt(Limits::min()) == doctest::Approx(0.5));
    CHECK(cuda::std::real(result.l[0](1, 1)) / std::sqrt(Limits::max()) == doctest::Approx(1));
  });
}
