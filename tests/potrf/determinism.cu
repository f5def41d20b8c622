// Promise 5: the same bits every time, wherever an item stands.
#include <vector>

#include "support/factor.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("the same call gives the same bits", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{20, 70, 600} : std::vector{20, 70}) {
    const auto a = spd_batch<T>({.n = n, .count = 2});
    for_each_way<T>(n, {Storage{}}, [&](auto choice, auto storage) {
      const auto first = factor(a, choice, storage);
      const auto second = factor(a, choice, storage);
      CHECK(same_bits(first.l[0], second.l[0], n));
      CHECK(same_bits(first.l[1], second.l[1], n));
    });
  }
}

TEST_CASE_TEMPLATE("an item's bits do not depend on its position, its neighbours or the count", T, ALL_SCALARS) {
  // The counts are large enough that `Cta` gives each matrix fewer warps than it gives one alone.
  for (const Size size : {Size{3, 70}, Size{17, 37}, Size{49, on_gpu ? 5000 : 22}}) {
    const auto one = spd_batch<T>({.n = size.n});
    auto many = spd_batch<T>(size);
    const std::vector positions = {1, size.count / 2, size.count - 1};
    for (const int position : positions) many.assign(position, one);

    for_each_way<T>(size.n, {Storage{}}, [&](auto choice, auto storage) {
      if (choice == Vendor::name) return;  // the promise is for native choices
      const auto alone = factor(one, choice, storage);
      const auto among_others = factor(many, choice, storage);
      for (const int position : positions) CHECK(same_bits(among_others.l[position], alone.l[0], size.n));
    });
  }
}
