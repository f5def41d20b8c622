// What potrf adds to the contract about its results.
#include <algorithm>
#include <cmath>
#include <vector>

#include "support/factor.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("potrf is right on both sides of every tile edge", T, ALL_SCALARS) {
  std::vector<int> orders;
  for (int n = 1; n <= (on_gpu ? 136 : 41); ++n) orders.push_back(n);
  orders.insert(orders.end(), {63, 64, 65, 97});
  if (!is_slow<T>) orders.insert(orders.end(), {96, 129, 161});
  if (on_gpu) orders.insert(orders.end(), {191, 192, 193, 255, 256, 257, 321});
  for (const int n : orders) {
    const auto a = spd_batch<T>({.n = n});
    const Storage alternating = {.uplo = n % 2 == 0 ? Uplo::lower : Uplo::upper};
    for_each_way<T>(n, on_gpu ? both_triangles : std::vector{alternating},
                    [&](auto choice, auto storage) { check_factors(a, factor(a, choice, storage)); });
  }
}

TEST_CASE_TEMPLATE("small exact factors come out exactly", T, ALL_SCALARS) {
  for_each_way<T>(2, both_triangles, [](auto choice, auto storage) {
    CHECK(factor(copies_of<T>({{4}, {2, 5}}, 2), choice, storage).l.elements ==
          copies_of<T>({{2}, {1, 2}}, 2).elements);
    if constexpr (ComplexScalar<T>) {
      CHECK(factor(copies_of<T>({{1}, {T(0, 2), 5}}), choice, storage).l.elements ==
            copies_of<T>({{1}, {T(0, 2), 1}}).elements);
    }
  });
}

TEST_CASE("the upper factor of a complex matrix is not conjugated") {
  using T = tools::Complex64;
  const std::vector<T> a = {1, 0, T(0, -2), 5};
  const tools::DeviceArray<int> info(1);
  for (const auto choice : gpu_choices<T>(2)) {
    CAPTURE(choice);
    const tools::DeviceArray<T> memory(a);
    potrf(col_major(memory, {.rows = 2, .cols = 2, .count = 1}), info, {.uplo = Uplo::upper, .choice = choice});
    CHECK(memory.download() == std::vector<T>{1, 0, T(0, -2), 1});
  }
}
