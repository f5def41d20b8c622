// potrs: accuracy, storage forms, broadcasting and determinism.
#include <cmath>
#include <map>
#include <vector>

#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("potrs passes LAPACK's test", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{0, 1, 2, 3, 5, 10, 32, 33, 50, 129} : std::vector{0, 1, 3, 10, 34}) {
    const auto a = items_of(lapack_batch<T>(n), definite_types);
    for (const int nrhs : on_gpu ? std::vector{1, 2, 15} : std::vector{2}) {
      const auto b = noise_batch<T>({.n = n, .count = a.count, .cols = nrhs});
      for_each_potrs(factors_of(a), b, both_factor_triangles, [&](auto, const auto& x) { check_solutions(a, x, b); });
    }
  }
}

TEST_CASE_TEMPLATE("potrs is right on both sides of every edge", T, ALL_SCALARS) {
  std::vector<Size> sizes = {{4, 9, 3},  {5, 1, 70},  {8, 1, 5},  {9, 3, 1},  {16, 1, 4},  {17, 1, 17},
                             {32, 1, 2}, {33, 1, 33}, {64, 1, 1}, {65, 1, 5}, {130, 1, 1}, {2, 1, 135}};
  if (on_gpu) {
    for (const int n : {7, 15, 31, 40, 63, 96, 97, 128, 161, 257, 300, 545}) {
      for (const int nrhs : {1, 6, 32, n < 200 ? 131 : 35}) sizes.push_back({n, 2, nrhs});
    }
  }
  for (const Size size : sizes) {
    const auto a = spd_batch<T>({.n = size.n, .count = size.count});
    const auto b = noise_batch<T>(size);
    for_each_potrs(factors_of(a), b, {both_factor_triangles[size.n % 2]},
                   [&](auto, const auto& x) { check_solutions(a, x, b); });
  }
}

TEST_CASE_TEMPLATE("potrs takes every storage form, and one factor for many items", T, ALL_SCALARS) {
  for (const Size size : {Size{3, 2, 5}, Size{35, 1, 2}, Size{6, 1, 1}}) {
    const auto a = spd_batch<T>({.n = size.n, .count = size.count});
    const auto b = noise_batch<T>({.n = size.n, .count = 2, .cols = size.cols});
    for_each_potrs(factors_of(a), b, odd_storages, [&](auto, const auto& x) { check_solutions(a, x, b); });
  }
}

TEST_CASE_TEMPLATE("small exact solutions come out exactly", T, ALL_SCALARS) {
  const auto l = copies_of<T>({{2}, {1, 2}});
  const int count = on_gpu ? 65536 : 3;
  for_each_potrs(copies_of<T>({{2}, {1, 2}}, count), sides_of<T>({{6}, {7}}, count), {{}},
                 [&](auto, const auto& x) { CHECK(x.elements == std::vector<T>(2 * count, 1)); });
  for_each_potrs(l, sides_of<T>({{10, 16}, {17, 24}}), {{.second = {.layout = Layout::row_major}}},
                 [](auto, const auto& x) { CHECK(x.elements == sides_of<T>({{1, 2}, {3, 4}}).elements); });
  if constexpr (ComplexScalar<T>) {
    for_each_potrs(copies_of<T>({{1}, {T(0, 2), 1}}), sides_of<T>({{T(1, -2)}, {T(5, 2)}}),
                   {{.first = {.layout = Layout::row_major}}},
                   [](auto, const auto& x) { CHECK(x.elements == std::vector<T>{1, 1}); });
  }
}

TEST_CASE_TEMPLATE("a solution's bits do not depend on its neighbours, nor on a failed one", T, ALL_SCALARS) {
  for (const int n : {6, 37}) {
    auto l = factors_of(spd_batch<T>({.n = n, .count = 3}));
    l(1, 2, 2) = not_a_number<T>;
    const auto b = noise_batch<T>({.n = n, .count = 3, .cols = 3});
    std::map<std::string_view, std::vector<T>> alone;
    for_each_potrs(items_of(l, {2}), items_of(b, {2}), {{}},
                   [&](auto choice, const auto& x) { alone[choice] = x.elements; });
    for_each_potrs(l, b, {{}}, [&](auto choice, const auto& x) {
      if (choice != Vendor::name) CHECK(items_of(x, {2}).elements == alone[choice]);
      CHECK(std::isnan(cuda::std::real(x[1](0, 0))));
    });
  }
}
