// batchol::device, called from kernels that are not the library's.
#include <cmath>
#include <vector>

#include <batchol/device.cuh>

#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

template <Scalar T>
struct Work {
  Batch<T> a, b;
  int* info;
  double* logdet;
  /// Solves by two calls of `trsm`, with the factor loaded anew.
  bool in_steps;
};

/// `Group` threads share an item. Groups past the last have no matrix.
template <class Cholesky, int Group, int Threads, Scalar T>
__global__ void use_collective(Work<T> work) {
  __shared__ typename Cholesky::TempStorage storage[Threads / Group];
  const std::int64_t wanted = (blockIdx.x * Threads + threadIdx.x) / Group;
  const std::int64_t item = wanted < work.a.count() ? wanted : 0;
  const Matrix<T> a = work.a[item];
  const int columns = static_cast<int>(work.b.cols());

  Cholesky cholesky(storage[threadIdx.x / Group], wanted == item ? static_cast<int>(work.a.rows()) : 0);
  const int info = cholesky.potrf([&](int row, int col) { return a(row, col); });
  cholesky.store(a);
  if (work.in_steps) {
    cholesky.load_factor(a);
    cholesky.trsm(work.b[item], columns);
    cholesky.trsm(work.b[item], columns, /*adjoint=*/true);
  } else {
    cholesky.potrs(work.b[item], columns);
  }
  const double logdet = cholesky.logdet();
  if (wanted == item && threadIdx.x % Group == Group - 1) {
    work.info[item] = info;
    work.logdet[item] = logdet;
  }
}

template <Scalar T, class Cholesky, int Group, int Threads>
void check_collective(std::initializer_list<int> orders) {
  for (const int n : orders) {
    INFO("a group of ", Group, ", n = ", n);
    auto a = items_of(lapack_batch<T>(n), {1, 3, 6, 7, 8});
    const auto b = noise_batch<T>({.n = n, .count = a.count, .cols = n % 4 == 0 ? 2 : 9});  // few, and many
    Stored matrices(a, {.layout = static_cast<Layout>(n % 2), .padding = 1});
    Stored sides(b, {.whole = true});
    Results<double> logdet(a.count, false);
    launch<use_collective<Cholesky, Group, Threads, T>>(
        "test", {.blocks = detail::ceil_div(a.count, Threads / Group), .threads = Threads},
        Work<T>{matrices.view(), sides.view(), matrices.info(), logdet.get(), n % 2 == 1});

    const auto factored = matrices.result();
    check_factors(a, factored, {0, n, 0, 0, 0});
    CHECK(std::isnan(logdet.values()[1]) == (n > 0));
    for (const int item : {0, 2, 3, 4}) {
      check_solution(a, sides.result().l, b, item);
      double expected = 0;
      for (int k = 0; k < n; ++k) expected += 2 * std::log(double{cuda::std::real(factored.l[item](k, k))});
      CHECK(logdet.values()[item] == doctest::Approx(expected).epsilon(1e-13));
    }
  }
}

}  // namespace

TEST_CASE_TEMPLATE("a thread, a warp and a block factor, solve and take the log-determinant", T, ALL_SCALARS) {
  check_collective<T, device::ThreadCholesky<T, 5>, 1, 32>({0, 2, 5});
  check_collective<T, device::WarpCholesky<T, 7, 4>, 4, 32>({0, 4, 7});
  check_collective<T, device::BlockCholesky<T, 43>, 96, 96>({0, 8, 18, 43});
}

TEST_CASE("the collectives take orders beyond a warp's width, and blocks of one warp") {
  check_collective<float, device::WarpCholesky<float, 34>, 32, 64>({33, 34});
  check_collective<float, device::BlockCholesky<float, 70>, 32, 32>({70});
}
