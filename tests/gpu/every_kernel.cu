// The least work that takes every kernel down each of its paths, for compute-sanitizer.
#include <limits>
#include <vector>

#include "contract/trial.cuh"
#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("every kernel runs, in both triangles", T, ALL_SCALARS) {
  for (const int n : {1, 3, 7, 12, 15, 19, 24, 27, 32}) {
    const auto a = spd_batch<T>({.n = n, .count = 5});
    for (const Storage& storage : both_triangles) check_factors(a, factor(a, "tiny", storage));
  }

  // A failure in one item, and in the other a subnormal pivot, for which a strip is factored twice.
  auto spoilt = spd_batch<T>({.n = 75, .count = 2});
  spoilt(0, 40, 40) = -1;
  for (int row = 0; row < 75; ++row) spoilt(1, row, 0) = row == 0 ? std::numeric_limits<Real<T>>::min() / 4 : 0;
  for_each_way<T>(75, {{.uplo = Uplo::upper}},
                  [&](auto choice, auto storage) { check_factors(spoilt, factor(spoilt, choice, storage), {41, 0}); });

  // Taller than the tallest slab.
  const auto large = spd_batch<T>({.n = 270});
  for_each_way<T>(270, {Storage{}},
                  [&](auto choice, auto storage) { check_factors(large, factor(large, choice, storage)); });

  // Enough items that `Cta` gives each a single warp.
  const auto many = spd_batch<T>({.n = 10, .count = 2500});
  check_factors(many, factor(many, "cta"));
}

TEST_CASE_TEMPLATE("every kernel of every operation runs", T, ALL_SCALARS) {
  for (const Size size : {Size{3, 3, 1}, Size{7, 2, 5}, Size{12, 2, 2}, Size{13, 2, 1}, Size{22, 1, 3}, Size{30, 1, 19},
                          Size{135, 1, 3}, Size{70, 1, 34}}) {
    check_all(Data<T>(size), {both_factor_triangles[size.n % 2]});
  }
}
