#include <batchol/batchol.cuh>

/// The sum of the solution for b = (6, 7), on the GPU if there is one.
double solve(const double* factor) {  // NOLINT(misc-use-internal-linkage): main.cu calls it
  double host[] = {factor[0], factor[1], factor[2], factor[3], 6, 7};
  const auto run = []<class Policy>(double* memory, Policy) {
    batchol::potrs<Policy>(batchol::col_major(memory, {.rows = 2, .cols = 2, .count = 1}),
                           batchol::col_major(memory + 4, {.rows = 2, .cols = 1, .count = 1}));
  };
  double* device = nullptr;
  if (cudaMalloc(&device, sizeof host) == cudaSuccess) {
    cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
    run(device, batchol::Sweep<>{});
    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
    cudaFree(device);
  } else {
    run(host, batchol::Host{});
  }
  return host[4] + host[5];
}
