// Smooths many noisy tracks at once. The most likely path of each solves one block tridiagonal system.
//
// The answer is checked against Rauch, Tung and Striebel's recursion on the host, and the solve is timed beside cyclic
// reduction in separate calls.
#include <cmath>
#include <cstdio>
#include <string_view>
#include <vector>

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <batchol/block_tridiagonal_posv.cuh>
#include <batchol/device.cuh>

#include "example.cuh"
#include "plain.hpp"

namespace {

using batchol::Batch;
using example::Plain;

constexpr int tracks = 64;
constexpr int times = 250;
/// The position and the velocity along each of two axes.
constexpr int n = 4;
constexpr double sensor_variance = 0.04;
constexpr double prior_variance = 100;

/// The model from time t to t + 1, which come unevenly: x' = F x + noise of covariance Q.
struct Motion {
  __host__ __device__ explicit Motion(int t) : dt(1 + 0.5 * sin(1.0 * t)) {}

  __host__ __device__ double f(int row, int col) const {
    return row % 2 == 0 && col == row + 1 ? dt : static_cast<double>(row == col);
  }

  __host__ __device__ double q(int row, int col) const {
    const int power = 3 - row % 2 - col % 2;
    return row / 2 == col / 2 ? 0.01 * pow(dt, power) / power : 0;
  }

  double dt;
};

/// The measured position along an axis.
__host__ __device__ double measured(int track, int t, int axis) {
  return 5 * sin(0.02 * t * (track + 1) + axis) + 0.2 * sin(1e3 * t + axis);
}

/// A thread writes one time's rows of the normal equations. The sensor gives H' R^-1 H and H' R^-1 z, and each step
/// gives [-F I]' Q^-1 [-F I].
__global__ void normal_equations(Batch<double> d, Batch<double> e, Batch<double> b) {
  using namespace batchol::device;
  const int track = static_cast<int>(blockIdx.x);
  const int t = static_cast<int>(threadIdx.x);
  if (t >= times) return;
  const auto identity = sized<n, n>([](int row, int col) { return static_cast<double>(row == col); });
  const auto inverse_q = [&](Motion motion, SmallMatrix<double, n>& inverse) {
    ThreadCholesky<double, n> cholesky;
    cholesky.potrf([&](int row, int col) { return motion.q(row, col); });
    ThreadBlas::copy(inverse, identity);
    cholesky.potrs(inverse.view(), n);
  };

  SmallMatrix<double, n> diagonal;
  ThreadBlas::copy(diagonal, sized<n, n>([&](int row, int col) { return identity(row, col) / prior_variance; }));
  if (t > 0) inverse_q(Motion(t - 1), diagonal);
  if (t + 1 < times) {
    const auto minus_f = sized<n, n>([motion = Motion(t)](int row, int col) { return -motion.f(row, col); });
    SmallMatrix<double, n> below;
    inverse_q(Motion(t), below);
    ThreadBlas::multiply(below, below, minus_f);
    ThreadBlas::add_product(diagonal, adjoint(minus_f), below);
    ThreadBlas::copy(sized<n, n>(e[track * (times - 1) + t]), below);
  }
  for (int k = 0; k < n; ++k) {
    diagonal(k, k) += k % 2 == 0 ? 1 / sensor_variance : 0;
    b[track * times + t](k, 0) = k % 2 == 0 ? measured(track, t, k / 2) / sensor_variance : 0;
  }
  ThreadBlas::copy(sized<n, n>(d[track * times + t]), diagonal);
}

/// A Kalman filter forwards, and then a correction backwards.
std::vector<Plain> smoothed_on_host(int track) {
  const Plain h(2, n, [](int row, int col) { return static_cast<double>(col == 2 * row); });
  const Plain r(2, 2, [](int row, int col) { return row == col ? sensor_variance : 0; });
  Plain x(n, 1);
  Plain p(n, n, [](int row, int col) { return row == col ? prior_variance : 0; });
  std::vector<Plain> path, predicted, gains;
  for (int t = 0; t < times; ++t) {
    const Plain gain = solve(h * p * h.transposed() + r, h * p).transposed();
    const Plain f(n, n, [&](int row, int col) { return Motion(t).f(row, col); });
    const Plain filtered = p - gain * h * p;
    x = f * path.emplace_back(
                x + gain * (Plain(2, 1, [&](int axis, int /*col*/) { return measured(track, t, axis); }) - h * x));
    p = f * filtered * f.transposed() + Plain(n, n, [&](int row, int col) { return Motion(t).q(row, col); });
    predicted.push_back(x);
    gains.push_back(solve(p, f * filtered).transposed());
  }
  for (int t = times - 2; t >= 0; --t) path[t] = path[t] + gains[t] * (path[t + 1] - predicted[t]);
  return path;
}

float smooth(std::string_view choice) {
  thrust::device_vector<double> diagonal(tracks * times * n * n);
  thrust::device_vector<double> below(diagonal.size());
  thrust::device_vector<double> paths(tracks * times * n);
  thrust::device_vector<int> info(tracks);
  const Batch<double> d = batchol::col_major(diagonal.data(), {.rows = n, .cols = n, .count = tracks * times});
  const Batch<double> e = batchol::col_major(below.data(), {.rows = n, .cols = n, .count = tracks * (times - 1)});
  const Batch<double> b = batchol::col_major(paths.data(), {.rows = n, .cols = 1, .count = tracks * times});

  const float time = example::microseconds([&] {
    batchol::launch<normal_equations>("normal equations", {.blocks = tracks, .threads = 256}, d, e, b);
    batchol::block_tridiagonal_posv(d, e, b, times, info.data(), {.choice = choice});
  });

  const thrust::host_vector<double> found = paths;
  for (const int track : {0, tracks - 1}) {
    const std::vector<Plain> expected = smoothed_on_host(track);
    example::expect(info[track] == 0, "a system is not definite");
    for (int k = 0; k < times * n; ++k)
      example::expect(std::abs(found[track * times * n + k] - expected[k / n](k % n, 0)) < 1e-8, "the path");
  }
  return time;
}

}  // namespace

int main() {
  return example::run([] {
    std::printf("%d tracks of %d times: %.0f us, or %.0f us with separate calls\n", tracks, times, smooth("auto"),
                smooth("composed_cyclic"));
  });
}
