// transform_reduce, and what is built on it.
#include <cmath>
#include <cstdint>
#include <vector>

#include <cuda/std/functional>

#include <batchol/batchol.cuh>

#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

struct Census {
  std::int64_t count = 0;
  /// Of each element times a weight for its place, so that a wrong position shows.
  double sum = 0;

  bool operator==(const Census&) const = default;
};

struct Weigh {
  __host__ __device__ Census operator()(double x, Position at) const {
    return {1, x * static_cast<double>(1 + at.item + 3 * at.row + 7 * at.col)};
  }
};

struct Merge {
  __host__ __device__ Census operator()(Census x, Census y) const { return {x.count + y.count, x.sum + y.sum}; }
};

struct Absolute {
  __host__ __device__ float operator()(float x) const { return x < 0 ? -x : x; }
};

struct Least {
  __host__ __device__ float operator()(float x, float y) const { return x < y ? x : y; }
};

std::vector<Census> census_of(const Matrices<double>& a, Census init, const ReduceOptions& options) {
  std::vector<Census> results(options.whole_batch ? 1 : a.count, init);
  for (int e = 0; e < std::ssize(a.elements); ++e) {
    const Position at = {e / a.n / a.cols, e % a.n, e / a.n % a.cols};
    const bool in_triangle = options.uplo == Uplo::lower ? at.row >= at.col : at.row <= at.col;
    if (options.elements == Elements::all || at.row == at.col ||
        (options.elements == Elements::triangle && in_triangle)) {
      Census& result = results[options.whole_batch ? 0 : at.item];
      result = Merge()(result, Weigh()(a.elements[e], at));
    }
  }
  return results;
}

}  // namespace

TEST_CASE("transform_reduce visits each chosen element once, and takes its initial value once") {
  for (const Size size : {Size{0, 2}, Size{3, 0}, Size{2, 3}, Size{3, 130}, Size{6, 70}, Size{10, 9}, Size{17, 2},
                          Size{50, 3}, Size{4, 2, 9}, Size{70, 2}, Size{183, 2}}) {
    Matrices<double> a(size);
    for (int e = 0; e < std::ssize(a.elements); ++e) a.elements[e] = e % 11;
    for (int variant = 0; variant < 24; ++variant) {
      const ReduceOptions options = {.uplo = static_cast<Uplo>(variant % 2),
                                     .elements = static_cast<Elements>(variant / 8),
                                     .whole_batch = variant / 2 % 2 == 1};
      if (options.elements == Elements::triangle && a.n != a.cols) continue;
      INFO("n = ", size.n, ", variant ", variant);
      const auto expected = census_of(a, {5, 0.5}, options);
      on_both_sides([&]<class Policy>(bool on_host) {
        const Storage plain = {
            .layout = static_cast<Layout>(variant / 4 % 2), .padding = 1, .pointers = variant % 5 == 0, .whole = true};
        Stored stored(a, variant % 3 == 1 ? Storage{.whole = true, .interleaved = true} : plain, on_host);
        Results<Census> out(expected.size(), on_host);
        transform_reduce<Policy>(stored.view(), out, {5, 0.5}, Merge(), Weigh(), options);
        CHECK(out.values() == expected);
      });
    }
  }
}

TEST_CASE("transform_reduce gives an item the same bits in any batch, and with scratch for only some items at a time") {
  for (const int n : {1, 5, 9, 30, 70, 190}) {
    const auto a = noise_batch<float>({.n = n, .count = 3});
    for (int variant = 0; variant < 6; ++variant) {
      INFO("n = ", n, ", variant ", variant);
      ReduceOptions options = {.elements = static_cast<Elements>(variant / 2)};
      const auto sums = [&](const Matrices<float>& batch) {
        Stored stored(batch, {.padding = variant % 2, .whole = true});
        Results<float> out(batch.count, false);
        transform_reduce(stored.view(), out, 0, cuda::std::plus(), Absolute(), options);
        return out.values();
      };
      const std::vector<float> all = sums(a);
      double expected = 0;
      for (int e = 0; e < n * n; ++e) {
        const bool chosen = variant < 2 || e % n == e / n || (variant < 4 && e % n > e / n);
        expected += chosen ? std::abs(a[2](e % n, e / n)) : 0;
      }
      CHECK(all[2] == doctest::Approx(expected).epsilon(1e-5));
      CHECK(sums(items_of(a, {2})) == std::vector{all[2]});

      const std::size_t for_one = transform_reduce_workspace_size(shape_only<float>(n), static_cast<float*>(nullptr), 0,
                                                                  cuda::std::plus(), Absolute(), options);
      const tools::DeviceArray<std::byte> scratch(for_one + 1);
      options.scratch = Scratch(scratch.get(), for_one);
      CHECK(sums(a) == all);
    }
  }
}

TEST_CASE("a reduction over the batch uses scratch only where it may") {
  auto a = copies_of<float>({{-3}}, 5000);
  a(4321, 0, 0) = -2;
  Stored stored(a, {});
  Results<float> out(1, false);
  for (const Workspace workspace : {Workspace::min, Workspace::standard}) {
    const ReduceOptions options = {.workspace = workspace, .whole_batch = true};
    CHECK((transform_reduce_workspace_size(stored.view(), out, 9, Least(), Absolute(), options) == 0) ==
          (workspace == Workspace::min));
    transform_reduce(stored.view(), out, 9, Least(), Absolute(), options);
    CHECK(out.values() == std::vector<float>{2});
  }
}

TEST_CASE_TEMPLATE("logdet does not overflow, and shows a failed factor", T, ALL_SCALARS) {
  for (const int n : {0, 3, 300}) {
    Matrices<T> l({.n = n, .count = 3});
    for (int e = 0; e < 3 * n; ++e) l(e / n, e % n, e % n) = e < n ? 0x1p60F : 0x1p-60F;
    if (n > 0) l(2, 1, 1) = not_a_number<T>;
    on_both_sides([&]<class Policy>(bool on_host) {
      Stored stored(l, {.uplo = Uplo::upper, .pointers = true}, on_host);
      Results<double> wide(3, on_host);
      Results<Real<T>> narrow(3, on_host);
      logdet<Policy>(stored.view(), wide);
      logdet<Policy>(stored.view(), narrow);
      CHECK(wide.values()[0] == doctest::Approx(120 * n * std::log(2.0)).epsilon(1e-14));
      CHECK(wide.values()[1] == doctest::Approx(-120 * n * std::log(2.0)).epsilon(1e-14));
      CHECK(std::isnan(wide.values()[2]) == (n > 0));
      CHECK(narrow.values()[0] == static_cast<Real<T>>(wide.values()[0]));
    });
  }
}

TEST_CASE_TEMPLATE("mahalanobis is the squared length of what L makes the vector of", T, ALL_SCALARS) {
  for (const Size size : {Size{0, 3}, Size{5, 3}, Size{5, 1}, Size{40, 3}}) {
    const auto l = factors_of(spd_batch<T>(size));
    const auto y = noise_batch<T>({.n = size.n, .count = 3, .cols = 2});
    Matrices<T> x({.n = size.n, .count = 3, .cols = 2});
    std::vector<double> expected(6);
    for (int e = 0; e < 6 * size.n; ++e) {
      const int column = e / size.n;
      const int row = e % size.n;
      for (int k = 0; k <= row; ++k) x.elements[e] += l[column / 2 % l.count](row, k) * y.elements[e - row + k];
      expected[column] += cuda::std::norm(y.elements[e]);
    }
    for (int form = 0; form < 4; ++form) {
      on_both_sides([&]<class Policy>(bool on_host) {
        Storages storages = odd_storages[form];
        storages.second.whole = true;
        Stored factors(l, storages.first, on_host);
        Stored vectors(x, storages.second, on_host);
        Results<double> out(6, on_host);
        mahalanobis<Policy>(factors.view(), vectors.view(), out,
                            {.uplo = storages.first.uplo, .workspace = static_cast<Workspace>(form % 3)});
        CHECK(vectors.untouched());
        for (int e = 0; e < 6; ++e) CHECK(out.values()[e] == doctest::Approx(expected[e]).epsilon(100 * roundoff<T>));
      });
    }
  }
}

TEST_CASE_TEMPLATE("potrf_residual is the backward error, at any scale", T, ALL_SCALARS) {
  for (const int n : {3, 20}) {
    const auto a = lapack_batch<T>(n);
    auto l = factors_of(a);
    l(1, n - 1, 0) += Real<T>(0.01);
    on_both_sides([&]<class Policy>(bool on_host) {
      Stored matrices(a, {.uplo = Uplo::upper, .padding = 1}, on_host);
      Stored factors(l, {.uplo = Uplo::upper, .layout = Layout::row_major}, on_host);
      Results<double> out(a.count, on_host);
      potrf_residual<Policy>(matrices.view(), factors.view(), out, {.uplo = Uplo::upper});
      for (const int item : definite_types)
        CHECK(out.values()[item] == doctest::Approx(error_of(a, l, item, n).frobenius).epsilon(0.01));
      CHECK(out.values()[1] > 1000);
      CHECK(std::isnan(out.values()[3]));
    });
  }
}

TEST_CASE("summarize counts the failures and finds the first") {
  for (const int count : {0, 10, 100, on_gpu ? 3'000'000 : 5000}) {
    on_both_sides([&]<class Policy>(bool on_host) {
      const auto summary = [&](const std::vector<int>& values) {
        const tools::DeviceArray<int> copy(values);
        Results<Summary> out(1, on_host);
        summarize<Policy>(on_host ? values.data() : copy.get(), values.size(), out);
        return out.values()[0];
      };
      std::vector<int> info(count);
      CHECK(summary(info) == Summary{.failures = 0, .first = -1, .first_info = 0});
      if (count == 0) return;
      info[count / 2] = 7;
      info[count / 2 + 1] = -1;
      info[count - 1] = 2;
      CHECK(summary(info) == Summary{.failures = 3, .first = count / 2, .first_info = 7});
    });
  }
}
