// `WarpTasks`, which is not among potrf's candidates, so that the contract's tests do not find it.
#include <vector>

#include "support/factor.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("warp tasks factor both triangles, report failures, and give any count the same factor", T,
                   ALL_SCALARS) {
  const auto factor_in_tasks = [](const Matrices<T>& a, const Storage& storage) {
    Stored stored(a, storage);
    potrf<WarpTasks>(stored.view(), stored.info(), {.uplo = storage.uplo});
    return stored.result();
  };
  for (const int n : on_gpu ? std::vector{3, 32, 33, 75, 128, 185} : std::vector{3, 41, 70}) {
    CAPTURE(n);
    const int count = on_gpu ? 300 : 3;
    auto a = spd_batch<T>({.n = n, .count = count});
    a(1, n - 1, 0) = not_a_number<T>;
    std::vector<int> info(count);
    info[1] = n;
    const Factored<T> all = factor_in_tasks(a, both_triangles[0]);
    check_factors(a, all, info);
    CHECK(factor_in_tasks(items_of(a, {2}), both_triangles[1]).l.elements == items_of(all.l, {2}).elements);
  }
}
