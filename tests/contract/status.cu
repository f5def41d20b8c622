// Promises 1 and 2: what `info` says, and what a failure leaves behind.
#include <cmath>
#include <limits>
#include <vector>

#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

/// Calls `test(factored)` for each way to factor `a` in one attempt.
template <Scalar T, class Test>
void for_each_factorization(const Matrices<T>& a, const std::vector<Storages>& forms, Test test) {
  const Data<T> data(a, 1);
  for_each_subject<T>([&](const Subject<T>& subject) {
    if (!subject.factors() || subject.name == PotrfJitter::name) return;
    for (const Storages& storages : forms) {
      for_each_choice(subject, data, storages, [&](Trial<T>& trial) {
        const Outcome<T> after = trial.result();
        test(Factored<T>{subject.signature.a == Use::updated ? after.a : after.l, after.info});
        for (int item = 0; item < a.count; ++item) {
          if (after.info[item] != 0 && subject.has_rhs())
            CHECK(items_of(after.b, {item}).elements == items_of(data.b, {item}).elements);
        }
      });
    }
  });
}

template <Scalar T>
void check_status(const Matrices<T>& a, const std::vector<int>& info, const std::vector<Storages>& forms = {{}}) {
  for_each_factorization(a, forms, [&](const Factored<T>& result) { check_factors(a, result, info); });
}

}  // namespace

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
  check_status(a, info, both_factor_triangles);
}

TEST_CASE_TEMPLATE("LAPACK's singular types fail where their zeros are", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{1, 2, 3, 5, 10, 32, 33, 50, 64, 129, 200} : std::vector{1, 5, 33}) {
    check_status(items_of(lapack_batch<T>(n), {2, 3, 4}), {1, n, n / 2 + 1}, {both_factor_triangles[n % 2]});
  }
}

TEST_CASE_TEMPLATE("a failure leaves a valid leading block", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{12, 31, 75, 300} : std::vector{12, 75}) {
    auto a = spd_batch<T>({.n = n, .count = 4});
    a(0, n - 1, 0) = not_a_number<T>;
    a(1, n / 2, n / 2) = -1;
    a(1, n - 2, n - 2) = -1;
    a(2, 8, 8) = infinity<T>;
    a(3, n - 3, n / 2) = infinity<T>;
    check_status(a, {n, n / 2 + 1, 9, n - 2}, {both_factor_triangles[n == 75 ? 0 : 1]});
  }
}

TEST_CASE_TEMPLATE("one large matrix reports its failure too", T, ALL_SCALARS) {
  const int n = on_gpu ? 400 : 40;
  for (const Real<T> spoiler : {Real<T>{1000}, not_a_number<T>, infinity<T>}) {
    CAPTURE(spoiler);
    auto a = spd_batch<T>({.n = n});
    a(0, n - 4, 5) = spoiler;
    check_status(a, {n - 3});
  }
}

TEST_CASE_TEMPLATE("a failed item leaves the others the bits that they would have got", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{6, 31, 75, 300} : std::vector{6, 37}) {
    const Data<T> healthy(Size{n, 3, 2});
    Data<T> spoilt = healthy;
    spoilt.a(1, n - 1, 0) = spoilt.l(1, 2, 2) = spoilt.x(1, 0, 3) = not_a_number<T>;
    for_each_subject<T>([&](const Subject<T>& subject) {
      for_each_choice(subject, spoilt, {}, [&](Trial<T>& trial) {
        const Outcome<T> after = trial.result();
        const Outcome<T> undisturbed = Trial(subject, healthy, trial.choice()).result();
        for (const int item : {0, 2}) CHECK((after.bits(item) == undisturbed.bits(item)));

        // The failure shows: in `info` if there is one, and else as NaN.
        if (subject.signature.info) {
          CHECK(after.info[1] > 0);
        } else if (subject.signature.rank != Use::none) {
          CHECK(after.info[1] == -1);
        } else if (subject.signature.w != Use::none) {
          CHECK(std::isnan(cuda::std::real(after.w[1](2, 0))));
        } else {
          CHECK(std::isnan(subject.signature.b == Use::updated ? cuda::std::real(after.b[1](2, 0))
                                                               : after.reals[after.columns]));
        }
      });
    });
  }
}

TEST_CASE_TEMPLATE("imaginary parts on the diagonal are ignored", T, tools::Complex32, tools::Complex64) {
  for (const int n : {5, 40}) {
    auto a = spd_batch<T>({.n = n, .count = 2});
    a.assign(1, spd_batch<T>({.n = n}));
    for (int k = 0; k < n; ++k) a(0, k, k).imag(k % 2 == 0 ? not_a_number<T> : infinity<T>);
    for_each_factorization(a, {both_factor_triangles[n % 2]}, [&](const Factored<T>& result) {
      CHECK(result.info == std::vector{0, 0});
      CHECK(same_bits(result.l[0], result.l[1], n));
    });
  }
}

TEST_CASE_TEMPLATE("subnormal and huge pivots are positive", T, ALL_SCALARS) {
  using Limits = std::numeric_limits<Real<T>>;
  const Real<T> small = Limits::min() / 16;
  const auto a = copies_of<T>({{small}, {0, Limits::max()}, {small, 0, 5 * small}});
  for_each_factorization(a, {{}}, [&](const Factored<T>& result) {
    CHECK(result.info == std::vector{0});
    CHECK(cuda::std::real(result.l[0](0, 0)) / std::sqrt(Limits::min()) == doctest::Approx(0.25));
    CHECK(cuda::std::real(result.l[0](2, 2)) / std::sqrt(Limits::min()) == doctest::Approx(0.5));
    CHECK(cuda::std::real(result.l[0](1, 1)) / std::sqrt(Limits::max()) == doctest::Approx(1));
  });
}
