// The solves and the inverse on the Matrix Market files in BATCHOL_MATRICES.
#include <cstdlib>
#include <filesystem>

#include "quickstart/matrix_market.hpp"
#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("real: solves and inverses have LAPACK's ratios under 30", T, ALL_SCALARS) {
  const char* folder = std::getenv("BATCHOL_MATRICES");
  REQUIRE(folder != nullptr);
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".mtx") continue;
    const tools::HermitianMatrix file = tools::read_matrix_market_file(entry.path());
    if (file.is_complex != ComplexScalar<T>) continue;
    CAPTURE(entry.path().string());
    Matrices<T> a({.n = static_cast<int>(file.n)});
    for (std::size_t e = 0; e < a.elements.size(); ++e) {
      a.elements[e] = static_cast<Real<T>>(file.elements[e].real());
      if constexpr (ComplexScalar<T>) a.elements[e].imag(static_cast<Real<T>>(file.elements[e].imag()));
    }

    const auto b = noise_batch<T>({.n = a.n, .cols = 3});
    for_each_posv(a, b, {Storages{}}, [&](auto, const auto& factored, const auto& x) {
      factored.info[0] == 0 ? check_solutions(a, x, b) : [&] { CHECK(x.elements == b.elements); }();
    });
    const auto factored = factor(a, "auto");
    if (factored.info[0] != 0) continue;
    for_each_potrs(factored.l, b, {Storages{}}, [&](auto, const auto& x) { check_solutions(a, x, b); });
    for_each_inverse(false, factored.l, {Storage{}}, [&](auto, const auto& result) {
      CHECK(inverse_error(dense(a, 0).hermitian(), dense(result.l, 0).hermitian()) / roundoff<T> < 30);
    });
  }
}
