// Promise 3: only the named triangle is used, in any storage form. `Trial` sees what else is written, and NaN around
// the operands shows what else is read.
#include <vector>

#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("every storage form gives the right results", T, ALL_SCALARS) {
  std::vector<Storages> forms = odd_storages;
  forms.push_back({{.uplo = Uplo::upper, .padding = 1, .offset = 3, .finite_filler = true},
                   {.layout = Layout::row_major, .offset = 1, .pointers = true, .finite_filler = true}});
  for (const int n : on_gpu ? std::vector{1, 3, 8, 13, 22, 32, 67, 140} : std::vector{3, 35}) {
    check_all(Data<T>(Size{n, n < 32 || on_gpu ? 2 : 1, 3}), forms);
  }
}

TEST_CASE_TEMPLATE("interleaved batches are right at every order", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{1, 2, 3, 4, 5, 6, 7, 8, 9, 20, 33, 70, 150} : std::vector{1, 6, 8, 9, 34}) {
    const Storage first = {
        .uplo = n % 2 == 0 ? Uplo::lower : Uplo::upper, .gap = n % 3, .finite_filler = n % 4 == 0, .interleaved = true};
    check_all(Data<T>(Size{n, n == 3 ? 300 : 2, 2}), {{first, {.gap = 1, .interleaved = true}}});
  }
}

TEST_CASE_TEMPLATE("one matrix may serve many items of right-hand sides", T, ALL_SCALARS) {
  for (const Size size : {Size{6, 3, 1}, Size{35, 2, 2}, Size{on_gpu ? 150 : 20, on_gpu ? 70 : 5, 3}}) {
    check_all(Data<T>(spd_batch<T>({.n = size.n}), size.cols, size.count),
              on_gpu ? odd_storages : std::vector{odd_storages[size.n % 4]});
  }
}
