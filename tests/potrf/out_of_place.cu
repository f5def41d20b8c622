// potrf out of place, and potrf_jitter, which is built on it.
#include <array>
#include <cmath>
#include <vector>

#include <batchol/potrf_jitter.cuh>

#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

template <Scalar T>
struct Jittered : Factored<T> {
  std::vector<double> shifts;
};

template <Scalar T>
Jittered<T> factor_with_jitter(const Matrices<T>& a, std::string_view choice, const Storages& storages = {},
                               JitterOptions options = {}) {
  const bool on_host = choice == Host::name;
  Stored input(a, storages.first, on_host);
  Storage written = storages.second;
  written.uplo = options.uplo = storages.first.uplo;
  Stored output(Matrices<T>({.n = a.n, .count = a.count}), written, on_host);
  Results<Real<T>> shifts(a.count, on_host);
  options.choice = choice;
  with_policy(choice, options.uplo, [&]<class Policy>(const Options&) {
    potrf_jitter<Policy>(input.view(), output.view(), output.info(), shifts, options);
  });
  CHECK(input.untouched());
  const auto values = shifts.values();
  return {output.result(), {values.begin(), values.end()}};
}

}  // namespace

TEST_CASE_TEMPLATE("out of place, potrf gives the same bits, between any storage forms", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{0, 1, 7, 20, 32, 47, 100, 270} : std::vector{0, 7, 20, 130}) {
    auto a = spd_batch<T>({.n = n, .count = n < 100 ? 2 : 1});
    for_each_way<T>(n, {Storage{}}, [&](auto choice, auto) {
      const auto expected = factor(a, choice);
      for (auto [from, to] : on_gpu || n < 100 ? odd_storages : std::vector{odd_storages[0]}) {
        CAPTURE(from);
        to.uplo = from.uplo;
        Stored input(a, from, choice == Host::name);
        Stored output(Matrices<T>({.n = n, .count = a.count}), to, choice == Host::name);
        with_policy(choice, from.uplo, [&]<class Policy>(const Options& options) {
          potrf<Policy>(input.view(), output.view(), output.info(), options);
        });
        CHECK(input.untouched());
        CHECK(output.result().info == expected.info);
        CHECK(output.result().l.elements == expected.l.elements);
      }
    });
  }
}

TEST_CASE_TEMPLATE("zero_other clears the other triangle, and one input may serve many outputs", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{2, 13, 32, 70, 270} : std::vector{13, 70}) {
    const auto a = spd_batch<T>({.n = n});
    const std::vector<Storage> forms = {{.layout = Layout::row_major, .padding = 1, .whole = true},
                                        {.gap = 1, .whole = true}};
    for_each_way<T>(n, forms, [&](auto choice, auto storage) {
      Stored input(a, {}, choice == Host::name);
      Stored output(noise_batch<T>({.n = n, .count = 2}), storage, choice == Host::name);
      const auto repeated = col_major(input.view()[0].data(), {.rows = n, .cols = n, .count = 2, .stride = 0});
      with_policy(choice, Uplo::lower, [&]<class Policy>(PotrfOptions options) {
        options.zero_other = true;
        potrf<Policy>(repeated, output.view(), output.info(), options);
      });
      const auto result = output.result();
      check_factors(items_of(a, {0, 0}), result);
      for (int item = 0; item < 2; ++item)
        CHECK(dense(result.l, item).elements == dense(result.l, item).lower().elements);
    });
  }
}

TEST_CASE("jitter mends a matrix that rounding has made singular") {
  const auto a = copies_of<float>({{0x1p26F + 1}, {0x1p26F, 0x1p26F + 1}});
  for_each_way<float>(2, {Storage{}}, [&](auto choice, auto) {
    CHECK(factor(a, choice).info == std::vector{2});
    const auto result = factor_with_jitter(a, choice);
    CHECK(result.info == std::vector{0});
    CHECK(result.shifts[0] == static_cast<float>(1e-6 * 0x1p26));
    CHECK(std::isfinite(result.l[0](1, 1)));
  });
}

TEST_CASE_TEMPLATE("jitter touches only failed items, each by its own scale, a bounded number of times", T,
                   ALL_SCALARS) {
  const JitterOptions options = {.first_shift = 0x1p-12, .growth = 4, .tries = 4};
  for (const int n : {4, 67}) {
    // Item 0 is healthy. In the others the last variable stands alone: slightly negative, twice; very negative; NaN.
    auto a = spd_batch<T>({.n = n, .count = 5});
    for (int item = 1; item < 5; ++item) {
      a(item, 0, 0) = 2;
      for (int j = 0; j < n; ++j) a(item, n - 1, j) = j < n - 1 ? 0 : -0x1p-8F;
    }
    for (int e = 0; e < n * n; ++e) a(2, e % n, e / n) *= 1024;
    a(3, n - 1, n - 1) = -1;
    a(4, n - 1, n - 1) = not_a_number<T>;

    const auto choices = on_gpu || n < 32 ? runnable_choices<T>(n) : std::vector{Cta::name};
    for (const auto choice : choices) {
      CAPTURE(choice);
      const auto result = factor_with_jitter(a, choice, odd_storages[n % 2], options);
      CHECK(result.shifts == std::vector<double>{0, 0x1p-7, 8, 0x1p-5, 0});
      CHECK(items_of(result.l, {0}).elements == items_of(factor(a, choice).l, {0}).elements);
      auto shifted = a;
      for (int e = 0; e < a.count * n; ++e) shifted(e / n, e % n, e % n) += static_cast<Real<T>>(result.shifts[e / n]);
      check_factors(shifted, result, {0, 0, 0, n, n});
    }
  }
}

TEST_CASE_TEMPLATE("a shift may be relative to each diagonal entry, or absolute", T, ALL_SCALARS) {
  // Each matrix lies in the corner of an identity, so that larger kernels take it too.
  for (const int n : {3, 40}) {
    const auto embedded = [n](const Matrices<T>& corner) {
      Matrices<T> a({.n = n});
      for (int e = 0; e < n * n; ++e)
        a.elements[e] = e % n < 3 && e / n < 3 ? corner[0](e % n, e / n) : T(e % n == e / n ? corner[0](2, 2) : 0);
      return a;
    };
    const auto unlike_scales = embedded(copies_of<T>({{1}, {1, 1}, {0, 0, 1e8F}}));
    const auto cancelled = embedded(copies_of<T>({{1e-8F}, {2e-7F, -1e-8F}, {0, 0, 0}}));
    const auto zero = Matrices<T>({.n = n});
    for (const auto choice : runnable_choices<T>(n)) {
      CAPTURE(choice);
      const auto each =
          factor_with_jitter(unlike_scales, choice, {}, {.first_shift = 0x1p-10, .scale = ShiftScale::each});
      CHECK(each.shifts == std::vector{0x1p-10});
      auto shifted = unlike_scales;
      for (int k = 0; k < n; ++k) shifted(0, k, k) *= Real<T>{1 + 0x1p-10F};
      check_factors(shifted, each);
      CHECK(cuda::std::real(each.l[0](0, 0)) == doctest::Approx(std::sqrt(1 + 0x1p-10)));

      CHECK(factor_with_jitter(cancelled, choice).info[0] > 0);
      for (const auto& a : {cancelled, zero}) {
        const auto absolute = factor_with_jitter(a, choice, {}, {.first_shift = 1e-6, .scale = ShiftScale::absolute});
        CHECK(absolute.shifts[0] == static_cast<Real<T>>(1e-6));
        shifted = a;
        for (int k = 0; k < n; ++k) shifted(0, k, k) += static_cast<Real<T>>(1e-6);
        check_factors(shifted, absolute);
      }
      CHECK(factor_with_jitter(zero, choice, {}, {.scale = ShiftScale::each}).shifts == std::vector{0.0});
    }
  }
}

TEST_CASE_TEMPLATE("retries are right in registers, on chip, in rounds, and with no scratch", T, ALL_SCALARS) {
  const JitterOptions growing = {.first_shift = 0x1p-4, .growth = 4, .tries = 3, .scale = ShiftScale::absolute};
  for (const int n : {17, 32, 41, 260, 335}) {
    if (n > 41 && !on_gpu && (n > 260 || !std::same_as<T, double>)) continue;
    // The items need no try, one, three, and more than there are.
    auto a = spd_batch<T>({.n = n, .count = 4});
    for (int item = 1; item < 4; ++item) {
      for (int j = 0; j < n; ++j) a(item, n - 1, j) = j < n - 1 ? 0 : std::array{0.F, -0.5F, -2.F}[item - 1];
    }
    const std::vector<double> shifts = {0, 0x1p-4, 1, 1};
    auto shifted = a;
    for (int e = 0; e < a.count * n; ++e) shifted(e / n, e % n, e % n) += static_cast<Real<T>>(shifts[e / n]);

    const auto check = [&](std::string_view choice, Workspace workspace) {
      INFO("n = ", n, ", ", choice);
      JitterOptions options = growing;
      options.workspace = workspace;
      const auto result = factor_with_jitter(a, choice, odd_storages[n % 2], options);
      CHECK(result.shifts == shifts);
      check_factors(shifted, result, {0, 0, 0, n});
    };
    for (const auto choice : on_gpu ? gpu_choices<T>(n) : std::vector<std::string_view>{n > 32 ? "dataflow" : "tiny"}) {
      check(choice, Workspace::standard);
    }
    if (on_gpu || n < 260) check("auto", Workspace::min);
  }
}

TEST_CASE("jitter finds every failure in a large batch") {
  const int count = on_gpu ? 300'001 : 2500;
  std::vector<double> expected(count);
  auto pairs = copies_of<double>({{4}, {2, 5}}, count);
  for (const int item : {0, 1, 77, count - 1}) {
    pairs.assign(item, copies_of<double>({{1}, {1, 1}}));
    expected[item] = 1e-9;
  }
  const auto result = factor_with_jitter(pairs, "auto");
  CHECK(result.info == std::vector<int>(count));
  CHECK(result.shifts == expected);
  CHECK(factor_with_jitter(Matrices<double>({.n = 0, .count = 2}), "auto").shifts == std::vector<double>{0, 0});
  CHECK(factor_with_jitter(copies_of<double>({{0}}), "auto").info == std::vector{1});
}
