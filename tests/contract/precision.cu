// Promise 4: full precision.
#include <vector>

#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("LAPACK's ratios are under 30 on its definite types", T, ALL_SCALARS) {
  std::vector orders = {1, 2, 3, 10, 34};
  if (on_gpu) orders.insert(orders.end(), {5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 50, 63, 64, 65, 128, 129});
  for (const int n : orders) {
    check_all(Data<T>(items_of(lapack_batch<T>(n), definite_types), n % 3 == 0 ? 15 : n % 3),
              {both_factor_triangles[n % 2]});
  }
}

TEST_CASE_TEMPLATE("results are right on both sides of every edge", T, ALL_SCALARS) {
  std::vector<Size> sizes = {{4, 9, 3},  {5, 1, 70},  {8, 1, 5},  {9, 3, 1},  {16, 1, 4},  {17, 1, 17},
                             {32, 1, 2}, {33, 1, 33}, {64, 1, 1}, {65, 1, 5}, {137, 1, 1}, {2, 1, 135}};
  if (on_gpu) {
    for (const int n : {7, 15, 31, 40, 63, 96, 97, 128, 161, 191, 256, 257})
      sizes.push_back({n, 1, n % 2 == 0 ? 6 : 32});
  }
  for (const Size size : sizes) check_all(Data<T>(size), {both_factor_triangles[size.n % 2]});
}
