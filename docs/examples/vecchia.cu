// The Vecchia likelihood of a Gaussian process at 100,000 points: each value given the 59 before it.
//
// Some points coincide, which makes their neighbours' matrices singular; jitter mends those. The kernel is exponential,
// for which the exact answer is known. With -DWITH_MPI, each rank of `mpirun` takes a share of the points.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

#include <batchol/potrf_jitter.cuh>
#include <batchol/summarize.cuh>
#include <batchol/trsm.cuh>

#ifdef WITH_MPI
#include <batchol/mpi.hpp>
#endif

#include "example.cuh"

namespace {

constexpr int points = 100'000;
constexpr int n = 60;
constexpr int chunk = 10'000;
constexpr double two_pi = 2 * std::numbers::pi;

/// Every 5,000th point repeats the one before it.
__host__ __device__ bool repeats(int point) { return point % 5000 == 4999; }
__host__ __device__ double time_of(int point) {
  const int own = repeats(point) ? point - 1 : point;
  return 0.1 * own + 0.03 * sin(1.0 * own);
}
__host__ __device__ double value_of(int point) { return sin(0.7 * time_of(point)); }

/// A block fills one point's window, in which that point comes last. The first points have short windows.
__global__ void fill_windows(int first, batchol::Batch<double> a, batchol::Batch<double> y, int* orders) {
  const int point = first + static_cast<int>(blockIdx.x);
  const int order = min(point + 1, n);
  const int start = point + 1 - order;
  const int row = static_cast<int>(threadIdx.x);
  if (row == 0) orders[blockIdx.x] = order;
  if (row >= order) return;
  y[blockIdx.x](row, 0) = value_of(start + row);
  for (int col = 0; col <= row; ++col) a[blockIdx.x](row, col) = exp(time_of(start + col) - time_of(start + row));
}

/// The last row of L z = y is the point's value given the others. A repeated value says nothing new.
__global__ void log_densities(int first, batchol::Batch<double> l, batchol::Batch<double> z, double* out) {
  const int item = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (item >= l.count()) return;
  const int last = l.order(item) - 1;
  const double score = z[item](last, 0);
  out[item] = repeats(first + item) ? 0 : -0.5 * (score * score + log(two_pi)) - log(l[item](last, last));
}

struct Totals {
  double likelihood = 0;
  double jittered = 0;
  double failed = 0;
};

Totals likelihood_of(int first, int count) {
  thrust::device_vector<double> matrices(std::size_t{chunk} * n * n);
  thrust::device_vector<double> factors(matrices.size());
  thrust::device_vector<double> values(std::size_t{chunk} * n);
  thrust::device_vector<double> out(chunk);
  thrust::device_vector<int> orders(chunk);
  thrust::device_vector<int> info(chunk);
  thrust::device_vector<batchol::Summary> summary(1);

  Totals totals;
  for (int done = 0; done < count; done += chunk) {
    const int items = std::min(chunk, count - done);
    const auto a = batchol::col_major(matrices.data(), {.rows = n, .cols = n, .count = items});
    const auto l =
        batchol::col_major(factors.data(), {.rows = n, .cols = n, .count = items}).with_orders(orders.data());
    const auto y = batchol::col_major(values.data(), {.rows = n, .cols = 1, .count = items});

    fill_windows<<<items, 64>>>(first + done, a, y, orders.data().get());
    batchol::potrf_jitter(a, l, info.data(), out.data());
    totals.jittered += static_cast<double>(items - thrust::count(out.begin(), out.begin() + items, 0.0));
    batchol::summarize(info.data(), items, summary.data());
    totals.failed += static_cast<double>(batchol::Summary(summary[0]).failures);
    batchol::trsm(l, y);
    log_densities<<<(items + 127) / 128, 128>>>(first + done, l, y, out.data().get());
    totals.likelihood += thrust::reduce(out.begin(), out.begin() + items);
  }
  return totals;
}

/// With this kernel, a value depends on the past through its predecessor alone.
double exact_likelihood() {
  double sum = 0;
  for (int point = 0; point < points; ++point) {
    if (repeats(point)) continue;
    const double link = point == 0 ? 0 : std::exp(time_of(point - 1) - time_of(point));
    const double surprise = value_of(point) - link * value_of(point - 1);
    sum -= 0.5 * (surprise * surprise / (1 - link * link) + std::log(two_pi * (1 - link * link)));
  }
  return sum;
}

void report(const Totals& totals) {
  std::printf("log-likelihood %.4f, exactly %.4f; %.0f matrices needed jitter\n", totals.likelihood, exact_likelihood(),
              totals.jittered);
  example::expect(totals.failed == 0 && totals.jittered > 0, "jitter should mend the singular matrices");
  example::expect(std::abs(totals.likelihood - exact_likelihood()) < 1e-3, "the likelihood differs from the exact one");
}

}  // namespace

int main([[maybe_unused]] int argc, [[maybe_unused]] char** argv) {
#ifdef WITH_MPI
  namespace mpi = batchol::mpi;
  MPI_Init(&argc, &argv);
  const int status = example::run([] {
    mpi::use_gpu();
    const mpi::Share mine = mpi::share(points);
    const Totals own = likelihood_of(static_cast<int>(mine.first), static_cast<int>(mine.count));
    const Totals all = {mpi::sum(own.likelihood), mpi::sum(own.jittered), mpi::sum(own.failed)};
    if (mine.first == 0) report(all);
  });
  if (status == 1) MPI_Abort(MPI_COMM_WORLD, status);  // The others may be waiting for this rank.
  MPI_Finalize();
  return status;
#else
  return example::run([] { report(likelihood_of(0, points)); });
#endif
}
