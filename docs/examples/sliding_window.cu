// Many Gaussian processes whose windows slide: each step drops the oldest point and appends a new one, in O(n^2).
//
// A factor moves down the diagonal of a larger matrix, so nothing is copied.
#include <cmath>
#include <cstdio>

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <batchol/logdet.cuh>
#include <batchol/potrf.cuh>
#include <batchol/potrf_update.cuh>
#include <batchol/trsm.cuh>

#include "example.cuh"

namespace {

constexpr int series = 1000;
constexpr int window = 256;
constexpr int steps = 40;
constexpr int points = window + steps;

/// Between two of a series' observations, which come at uneven times and with noise.
__device__ double covariance(int which, int i, int j) {
  const auto time = [=](int k) { return k + 0.4 * sin(1.0 * k * (which + 1)); };
  const double distance = fabs(time(i) - time(j)) / 10;
  return (1 + distance) * exp(-distance) + (i == j ? 0.1 : 0);
}

/// Fills the rows of `part`, which starts at the points `row` and `col`. A last diagonal entry may be given as its
/// root.
__global__ void fill(batchol::Batch<double> part, int row, int col, bool takes_root) {
  for (int e = static_cast<int>(threadIdx.x); e < part.rows() * part.cols(); e += static_cast<int>(blockDim.x)) {
    const auto i = static_cast<int>(e % part.rows());
    const auto j = static_cast<int>(e / part.rows());
    const double entry = covariance(static_cast<int>(blockIdx.x), row + i, col + j);
    part[blockIdx.x](i, j) = takes_root && row + i == col + j ? sqrt(entry) : entry;
  }
}

/// The factor of the window that starts at `first` becomes that of the next window.
void slide(batchol::Batch<double> all, int first, int* info) {
  constexpr int kept = window - 1;
  const int next = first + 1;
  const int newest = first + window;
  const auto l = all.block(next, next, kept, kept);
  const auto row = all.block(newest, next, 1, kept);

  // What the oldest point explained of the others goes back into their factor.
  batchol::potrf_update(l, all.block(next, first, kept, 1), info);

  // The new row solves r L^T = k^T, and its diagonal entry is what that leaves of the point's variance.
  fill<<<series, 256>>>(all.block(newest, next, 1, window), newest, next, true);
  batchol::trsm(l, row, {.side = batchol::Side::right, .adjoint = true});
  batchol::potrf_update(all.block(newest, newest, 1, 1), row, info, {.downdate = true});
}

void run() {
  thrust::device_vector<double> memory(std::size_t{points} * points * series);
  thrust::device_vector<double> logdets(series);
  thrust::device_vector<int> info(series);
  const auto all = batchol::col_major(memory.data(), {.rows = points, .cols = points, .count = series});
  const auto window_at = [&](int first) { return all.block(first, first, window, window); };
  const auto factor_anew = [&](int first) {
    fill<<<series, 256>>>(window_at(first), first, first, false);
    batchol::potrf(window_at(first), info.data());
  };
  const auto logdets_at = [&](int first) {
    batchol::logdet(window_at(first), logdets.data());
    return thrust::host_vector<double>(logdets);
  };

  factor_anew(0);
  int first = 0;
  const auto step = [&] { slide(all, first++, info.data().get()); };
  const float sliding = example::microseconds(step);
  while (first < steps) step();
  const thrust::host_vector<double> slid = logdets_at(steps);

  const float anew = example::microseconds([&] { factor_anew(steps); });
  const thrust::host_vector<double> expected = logdets_at(steps);
  for (int k = 0; k < series; ++k) example::expect(std::abs(slid[k] - expected[k]) < 1e-9, "a log-determinant");
  std::printf("%d windows of %d points: a step takes %.0f us, and factoring anew %.0f us\n", series, window, sliding,
              anew);
}

}  // namespace

int main() { return example::run(run); }
