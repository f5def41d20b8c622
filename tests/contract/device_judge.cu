// The check that the tuner and the benchmarks rely on must see a spoilt result.
#include <array>
#include <cstddef>
#include <vector>

#include "ops/recipes.cuh"
#include "support/testing.hpp"
#include "timing/tridiagonal_workload.cuh"
#include "timing/workload.cuh"

using namespace batchol;
using tools::check_cuda;
using tools::Use;

TEST_CASE_TEMPLATE("the tools' check sees one wrong element of any result, and a wrong info", T, ALL_SCALARS) {
  tools::for_each_recipe([]<class R>(R) {
    if constexpr (requires { typename R::Grid; } || (R::signature.w != Use::none && !R::signature.weighted) ||
                  R::signature.pivots != Use::none) {
      CAPTURE(R::Op::name);
      tools::Workload<R, T> workload;
      const auto right_after_setting = [&](void* at, int byte, std::size_t bytes) {
        workload.restore();
        workload.run();
        check_cuda(cudaMemsetAsync(at, byte, bytes), "spoiling a result");
        return workload.is_right();
      };
      for (const int n : test::on_gpu ? std::vector{40, 260} : std::vector{9}) {
        workload.prepare({.n = n,
                          .nrhs = 3,
                          .count = n == 40 ? 3000 : 8,
                          .uplo = n == 40 ? Uplo::lower : Uplo::upper,
                          .blocks = R::signature.in_blocks() ? 3 : 1});
        const tools::Operands<T> x = workload.operands();
        CHECK(right_after_setting(x.info, 0, sizeof(int)));
        if (R::signature.info) CHECK(!right_after_setting(x.info + 7, 1, sizeof(int)));
        if (R::signature.reals == tools::Reals::per_column)
          CHECK(!right_after_setting(x.reals + 3 * x.b.count() - 1, 0, sizeof(double)));
        for (const auto& [result, use] : std::array{
                 std::pair(x.a, R::signature.in_blocks() && !R::signature.factors() ? Use::none : R::signature.a.use),
                 std::pair(x.l, R::signature.l.use), std::pair(x.b, R::signature.b.use),
                 std::pair(x.w, R::signature.w.use)}) {
          const std::int64_t item =
              tools::is_judged_on_host(R::signature) ? result.count() - 1 : result.count() * 5 / 6;
          if (use == Use::updated || use == Use::written)
            CHECK(!right_after_setting(&result[item](2, 2), 0, sizeof(T)));
        }
      }
    }
  });
}
