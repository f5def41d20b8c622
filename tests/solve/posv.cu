// posv: fused and composed.
#include <vector>

#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("posv is right for every small order, in every storage form", T, ALL_SCALARS) {
  for (int n = 1; n <= 33; ++n) {
    const auto a = spd_batch<T>({.n = n, .count = 2});
    const auto b = noise_batch<T>({.n = n, .count = 2, .cols = 1 + n % 3});
    for_each_posv(a, b, on_gpu ? odd_storages : std::vector{odd_storages[n % 4]},
                  [&](auto, const auto& factored, const auto& x) {
                    check_factors(a, factored);
                    check_solutions(a, x, b);
                  });
  }
}

TEST_CASE("posv factors when there is nothing to solve, and shares one matrix among many items") {
  const auto a = spd_batch<double>({.n = 5});
  for (const Size size : {Size{5, 1, 0}, Size{5, 0, 2}, Size{5, 4, 2}}) {
    const auto b = noise_batch<double>(size);
    for_each_posv(a, b, {{}}, [&](auto, const auto& factored, const auto& x) {
      check_factors(a, factored);
      check_solutions(a, x, b);
    });
  }
  const auto b = noise_batch<double>({.n = 2, .count = 4, .cols = 1});
  for_each_posv(copies_of<double>({{1}, {1, 1}}), b, {{}}, [&](auto, const auto& factored, const auto& x) {
    CHECK(factored.info == std::vector{2});
    CHECK(x.elements == b.elements);
  });
}

TEST_CASE("posv takes right-hand sides that lie beside their matrices") {
  const tools::DeviceArray<float> augmented(std::vector<float>{4, 2, 0, 5, 6, 7, 4, 2, 0, 5, 12, 14});
  const tools::DeviceArray<int> info(2);
  posv(col_major(augmented, {.rows = 2, .cols = 2, .count = 2, .stride = 6}),
       col_major(augmented.get() + 4, {.rows = 2, .cols = 1, .count = 2, .stride = 6}), info);
  CHECK(augmented.download() == std::vector<float>{2, 1, 0, 2, 1, 1, 2, 1, 0, 2, 2, 2});
}
