// trsm: each side, triangle and adjoint, on triangles that are no Cholesky factors.
#include <vector>

#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

template <Scalar T, class Test>
void for_each_trsm(const Matrices<T>& l, const Matrices<T>& b, const std::vector<Storages>& forms, Side side,
                   bool adjoint, Test test, bool unit = false) {
  CAPTURE(adjoint);
  CAPTURE(side == Side::left);
  const auto extended = [=](TrsmOptions options) {
    options.side = side;
    options.adjoint = adjoint;
    options.unit_diagonal = unit;
    return options;
  };
  for_each_result(
      l, b, forms,
      [&](auto factors, auto sides, auto options) { return trsm_explain(factors, sides, extended(options)); },
      [&]<class Policy>(auto factors, auto sides, int*, auto options) {
        trsm<Policy>(factors, sides, extended(options));
      },
      [&](auto, const Storages& storages, Stored<T>& factors, const Matrices<T>& x) {
        CHECK(factors.untouched());
        test(storages.first.uplo, x);
      });
}

}  // namespace

TEST_CASE_TEMPLATE("trsm solves on either side, plain or adjoint, with any diagonal", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{1, 5, 32, 33, 100} : std::vector{5, 33}) {
    auto l = factors_of(spd_batch<T>({.n = n}));
    const auto turns = noise_batch<T>({.n = n});
    for (int k = 0; k < n; ++k) l(0, k, k) *= turns[0](k, 0) / cuda::std::abs(turns[0](k, 0));

    for (const int variant : {0, 1, 2, 3}) {
      const bool left = variant % 2 == 0;
      const bool adjoint = variant / 2 == 1;
      const auto b = noise_batch<T>({.n = left ? n : 3, .cols = left ? 3 : n});
      const auto forms = on_gpu || n < 32 ? odd_storages : std::vector{odd_storages[variant]};
      for_each_trsm(l, b, forms, left ? Side::left : Side::right, adjoint, [&](Uplo uplo, const Matrices<T>& x) {
        // The upper triangle holds L^H, and X T = B is T^H X^H = B^H.
        const bool flipped = ((uplo == Uplo::upper) != adjoint) == left;
        const Dense m = flipped ? dense(l, 0).lower().adjoint() : dense(l, 0).lower();
        const double error = left ? solve_error(m, dense(x, 0), dense(b, 0))
                                  : solve_error(m, dense(x, 0).adjoint(), dense(b, 0).adjoint());
        CHECK(error / roundoff<T> < 30);
      });
    }
  }
}

TEST_CASE_TEMPLATE("a unit diagonal is not read by trsm", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{1, 7, 21, 70, 200} : std::vector{7, 42}) {
    const auto l = with_diagonal(factors_of(spd_batch<T>({.n = n})), T(1));
    const auto b = noise_batch<T>({.n = n, .cols = 3});
    const bool adjoint = n % 3 == 0;
    for_each_trsm(
        with_diagonal(l, T(not_a_number<T>)), b, on_gpu ? odd_storages : both_factor_triangles, Side::left, adjoint,
        [&](Uplo uplo, const Matrices<T>& x) {
          const Dense m = (uplo == Uplo::upper) != adjoint ? dense(l, 0).lower().adjoint() : dense(l, 0).lower();
          CHECK(solve_error(m, dense(x, 0), dense(b, 0)) / roundoff<T> < 30);
        },
        /*unit=*/true);
  }
}

TEST_CASE("trsm takes any number of right-hand sides") {
  Matrices<float> b({.n = 2, .count = 2, .cols = on_gpu ? 524281 : 139});
  for (std::size_t e = 0; e < b.elements.size(); ++e) b.elements[e] = e % 2 == 0 ? 2 : 3;
  for_each_trsm(copies_of<float>({{2}, {1, 2}}, 2), b, {{}}, Side::left, false,
                [&](Uplo, const auto& x) { CHECK(x.elements == std::vector<float>(b.elements.size(), 1)); });
}
