// What potrf adds to the contract about storage.
#include <cmath>
#include <complex>
#include <vector>

#include <cuComplex.h>

#include "support/factor.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("every storage form gives a factor the same bits", T, ALL_SCALARS) {
  constexpr auto row_major = Layout::row_major;
  const std::vector<Storage> forms = {
      {.padding = 3, .gap = 5, .offset = 1, .finite_filler = true},
      {.uplo = Uplo::upper, .padding = 1, .offset = 3, .finite_filler = true},
      {.layout = row_major, .padding = 2, .gap = 1},
      {.uplo = Uplo::upper, .layout = row_major, .gap = 7, .pointers = true},
      {.layout = row_major, .padding = 1, .offset = 1, .pointers = true, .finite_filler = true}};
  for (const int n : on_gpu ? std::vector{1, 3, 8, 13, 22, 32, 67, 270} : std::vector{1, 3, 13, 32, 67}) {
    const auto a = spd_batch<T>({.n = n, .count = 2});
    for_each_way<T>(n, {Storage{}}, [&](auto choice, auto packed) {
      const auto expected = factor(a, choice, packed);
      check_factors(a, expected);
      for (const Storage& storage : forms) {
        CAPTURE(storage);
        const auto result = factor(a, choice, storage);
        CHECK(result.info == expected.info);
        CHECK(result.l.elements == expected.l.elements);
      }
    });
  }
}

TEST_CASE_TEMPLATE("2I with ld 5, one element past alignment, gives the square root of 2", T, ALL_SCALARS) {
  const T root = std::sqrt(Real<T>{2});
  for_each_way<T>(4, {{.padding = 1, .offset = 1}}, [&](auto choice, auto storage) {
    const auto l = factor(copies_of<T>({{2}, {0, 2}, {0, 0, 2}, {0, 0, 0, 2}}), choice, storage).l;
    for (int j = 0; j < 4; ++j) {
      for (int i = j; i < 4; ++i)
        CHECK(cuda::std::abs(l[0](i, j) - (i == j ? root : T(0))) <=
              (i == j ? std::numeric_limits<Real<T>>::epsilon() : 0));
    }
  });
}

TEST_CASE("items may interlock, as the blocks of one tall matrix do") {
  const tools::DeviceArray<int> info(2);
  for (const auto choice : gpu_choices<float>(2)) {
    CAPTURE(choice);
    const tools::DeviceArray<float> tall(std::vector<float>{4, 2, 16, 4, -1, 5, -1, 2});
    potrf(col_major(tall, {.rows = 2, .cols = 2, .count = 2, .ld = 4, .stride = 2}), info, {.choice = choice});
    CHECK(tall.download() == std::vector<float>{2, 1, 4, 1, -1, 2, -1, 1});
  }
}

TEST_CASE("a slice factors only its items") {
  Stored stored(copies_of<double>({{4}}, 4), {.pointers = true});
  potrf(stored.view().slice(1, 2), stored.info() + 1);
  CHECK(stored.result().l.elements == std::vector<double>{4, 2, 2, 4});
}

TEST_CASE("other libraries' complex types are taken as they are") {
  const tools::DeviceArray<int> info(1);
  const tools::DeviceArray<std::complex<double>> standard(std::vector<std::complex<double>>{1, {0, 2}, 0, 5});
  potrf(col_major(standard, {.rows = 2, .cols = 2, .count = 1}), info);
  CHECK(standard.download() == std::vector<std::complex<double>>{1, {0, 2}, 0, 1});

  const tools::DeviceArray<cuComplex> cublas(std::vector{make_cuComplex(9, 7)});
  potrf(col_major(cublas.get(), {.rows = 1, .cols = 1, .count = 1}), info);
  CHECK(cublas.download()[0].x == 3);
  CHECK(cublas.download()[0].y == 0);
}
