// What potrs adds to the contract.
#include <vector>

#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("potrs is right for few and for many right-hand sides", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{7, 15, 31, 40, 63, 96, 97, 128, 161, 257, 300, 545} : std::vector{40}) {
    const auto a = spd_batch<T>({.n = n, .count = 2});
    for (const int nrhs : {1, 6, 32, on_gpu && n < 200 ? 131 : 35}) {
      const auto b = noise_batch<T>({n, 2, nrhs});
      for_each_potrs(factors_of(a), b, {both_factor_triangles[n % 2]},
                     [&](auto, const auto& x) { check_solutions(a, x, b); });
    }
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
