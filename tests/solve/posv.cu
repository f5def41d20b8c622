// posv: fused and composed.
#include <map>
#include <vector>

#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("posv passes LAPACK's test, and leaves a failed item's right-hand sides alone", T, ALL_SCALARS) {
  for (const int n : {0, 1, 2, 3, 5, 10, 32, 33, 50}) {
    const auto a = lapack_batch<T>(n);
    for (const int nrhs : on_gpu ? std::vector{1, 2, 15, 70} : std::vector{n % 2 == 0 ? 1 : 15}) {
      const auto b = noise_batch<T>({.n = n, .count = a.count, .cols = nrhs});
      for_each_posv(a, b, both_factor_triangles, [&](auto, const Factored<T>& factored, const Matrices<T>& x) {
        check_factors(a, factored, lapack_info(n));
        for (int item = 0; item < a.count; ++item) {
          if (factored.info[item] == 0) check_solution(a, x, b, item);
          if (factored.info[item] != 0) CHECK(items_of(x, {item}).elements == items_of(b, {item}).elements);
        }
      });
    }
  }
}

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

TEST_CASE("a pinned posv gives an item the same bits in any batch") {
  for (const int n : on_gpu ? std::vector{20, 40, 200} : std::vector{20, 40}) {
    const auto a = spd_batch<float>({.n = n});
    const auto b = noise_batch<float>({.n = n, .cols = 8});
    const std::vector<int> copies(on_gpu ? 600 : 3);
    std::map<std::string_view, std::vector<float>> alone;
    for_each_posv(a, b, {{}}, [&](auto choice, const auto&, const auto& x) { alone[choice] = x.elements; });
    for_each_posv(items_of(a, copies), items_of(b, copies), {{}},
                  [&](auto choice, const auto&, const auto& x) { CHECK(items_of(x, {2}).elements == alone[choice]); });
  }
}

TEST_CASE("posv takes right-hand sides that lie beside their matrices") {
  const tools::DeviceArray<float> augmented(std::vector<float>{4, 2, 0, 5, 6, 7, 4, 2, 0, 5, 12, 14});
  const tools::DeviceArray<int> info(2);
  posv(col_major(augmented, {.rows = 2, .cols = 2, .count = 2, .stride = 6}),
       col_major(augmented.get() + 4, {.rows = 2, .cols = 1, .count = 2, .stride = 6}), info);
  CHECK(augmented.download() == std::vector<float>{2, 1, 0, 2, 1, 1, 2, 1, 0, 2, 2, 2});
}
