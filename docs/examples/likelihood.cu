// The log-likelihoods of many small Gaussian processes, twice: in one kernel that builds each covariance matrix,
// factors it and keeps only the answer, and in separate calls that pass the matrices through memory.
#include <cmath>
#include <cstdio>
#include <numbers>

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/transform.h>

#include <batchol/device.cuh>
#include <batchol/logdet.cuh>
#include <batchol/mahalanobis.cuh>
#include <batchol/potrf.cuh>

#include "example.cuh"

namespace {

constexpr int n = 32;
constexpr int processes = 100'000;
constexpr int lanes = 16;
constexpr int threads = 64;

/// A squared-exponential kernel, with noise.
__device__ float covariance(const float* times, int row, int col) {
  const float lag = times[row] - times[col];
  return row == col ? 1.1F : expf(-0.5F * lag * lag);
}

struct LogLikelihood {
  __device__ double operator()(double logdet, double distance) const {
    constexpr double two_pi = 2 * std::numbers::pi;
    return -0.5 * (logdet + distance + n * log(two_pi));
  }
};

/// Half a warp takes each process.
__global__ void __launch_bounds__(threads) in_one_kernel(const float* times, const float* values, double* out) {
  using Cholesky = batchol::device::WarpCholesky<float, n, lanes>;
  __shared__ Cholesky::TempStorage storage[threads / lanes];
  __shared__ float whitened[threads / lanes][n];
  const unsigned group = threadIdx.x / lanes;
  const unsigned process = blockIdx.x * (threads / lanes) + group;
  const float* own_times = times + std::size_t{process} * n;
  for (unsigned i = threadIdx.x % lanes; i < n; i += lanes) whitened[group][i] = values[process * n + i];

  Cholesky cholesky(storage[group]);
  cholesky.potrf([=](int row, int col) { return covariance(own_times, row, col); });  // A failure gives NaN below.
  cholesky.trsm({whitened[group], n});
  const double logdet = cholesky.logdet();

  if (threadIdx.x % lanes != 0) return;
  float distance = 0;
  for (const float z : whitened[group]) distance += z * z;
  out[process] = LogLikelihood()(logdet, distance);
}

__global__ void build_covariances(const float* times, batchol::Batch<float> a) {
  const int row = static_cast<int>(threadIdx.x % n);
  for (int col = static_cast<int>(threadIdx.x / n); col <= row; col += static_cast<int>(blockDim.x / n)) {
    a[blockIdx.x](row, col) = covariance(times + std::size_t{blockIdx.x} * n, row, col);
  }
}

void compare() {
  thrust::host_vector<float> host_times(std::size_t{processes} * n);
  thrust::host_vector<float> host_values(host_times.size());
  for (int i = 0; i < processes * n; ++i) {
    host_times[i] = static_cast<float>(0.4 * (i % n) + 0.1 * std::sin(i));
    host_values[i] = std::sin(host_times[i] + static_cast<float>(i / n % 100));
  }
  const thrust::device_vector<float> times = host_times;
  const thrust::device_vector<float> values = host_values;

  thrust::device_vector<double> fused(processes);
  const float fused_time = example::microseconds([&] {
    static_assert(processes % (threads / lanes) == 0);
    in_one_kernel<<<processes / (threads / lanes), threads>>>(times.data().get(), values.data().get(),
                                                              fused.data().get());
  });

  thrust::device_vector<float> matrices(times.size() * n);
  thrust::device_vector<int> info(processes);
  thrust::device_vector<double> logdets(processes);
  thrust::device_vector<double> separate(processes);
  const auto a = batchol::col_major(matrices.data(), {.rows = n, .cols = n, .count = processes});
  const auto y = batchol::col_major(values.data(), {.rows = n, .cols = 1, .count = processes});
  const float separate_time = example::microseconds([&] {
    build_covariances<<<processes, 4 * n>>>(times.data().get(), a);
    batchol::potrf(a, info.data());
    batchol::logdet(a, logdets.data());
    batchol::mahalanobis(a, y, separate.data());
    thrust::transform(thrust::cuda::par_nosync, logdets.begin(), logdets.end(), separate.begin(), separate.begin(),
                      LogLikelihood());
  });

  const thrust::host_vector<double> one = fused;
  const thrust::host_vector<double> other = separate;
  for (int process = 0; process < processes; ++process) {
    example::expect(std::abs(one[process] - other[process]) < 1e-3, "the two ways disagree");
  }
  std::printf("%d likelihoods of %d points: %.0f us in one kernel, %.0f us in separate calls\n", processes, n,
              fused_time, separate_time);
}

}  // namespace

int main() { return example::run(compare); }
