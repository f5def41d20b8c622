// batchol::device in a kernel that loads, factors and stores, beside potrf and beside another such kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <vector>

#include <batchol/device.cuh>

#include "comparison.hpp"
#include "shared_library.hpp"
#include "timer.cuh"
#include "timing/workload.cuh"

namespace batchol::bench {

inline constexpr int collective_threads = 64;

/// `Group` threads share each packed matrix. The count fills the grid.
template <class Cholesky, Scalar T, int N, int Group>
__global__ void __launch_bounds__(collective_threads) factor_in_kernel(T* matrices, int* info) {
  __shared__ typename Cholesky::TempStorage storage[collective_threads / Group];
  const std::int64_t item = (std::int64_t{blockIdx.x} * collective_threads + threadIdx.x) / Group;
  const Matrix<T> a(matrices + item * N * N, N);
  Cholesky cholesky(storage[threadIdx.x / Group]);
  const int status = cholesky.potrf(a);
  cholesky.store(a);
  if (threadIdx.x % Group == 0) info[item] = status;
}

/// `peer` has `int device_potrf(int scalar_bytes, int n, void* matrices, int* info, int count)`, which launches its own
/// such kernel on the default stream and returns 0.
template <RealScalar T, int N = 8>
void compare_collectives(const Timer& timer, const std::optional<SharedLibrary>& peer, std::vector<Comparison>& rows) {
  constexpr int lanes = N * sizeof(T) <= 64 ? 8 : 16;
  constexpr int group = N > 32 ? collective_threads : lanes;
  using Warp = device::WarpCholesky<T, N, lanes>;
  using Cholesky = std::conditional_t<(N > 32), device::BlockCholesky<T, N>, Warp>;

  tools::Workload<tools::PotrfRecipe, T> workload;
  for (const int count : {32768, 2048, 128}) {
    workload.prepare({.n = N, .count = count});
    T* const matrices = workload.operands().a[0].data();
    const double ours = timer.time_on("the device API", workload, [&] {
      launch<factor_in_kernel<Cholesky, T, N, group>>(
          "device API", {.blocks = count * group / collective_threads, .threads = collective_threads}, matrices,
          workload.operands().info);
    });
    const auto record = [&](std::string_view against, auto work) {
      rows.push_back({"device potrf", against, scalar_name<T>, N, 0, count, N > 32 ? "block" : "warp", ours,
                      timer.time_on(std::string(against), workload, work)});
    };
    record("potrf", [&] { potrf(workload.operands().a, workload.operands().info); });
    if (!peer) continue;
    auto* const theirs = peer->function<int(int, int, void*, int*, int)>("device_potrf");
    record("cuSolverDx", [&] {
      if (theirs(sizeof(T), N, matrices, workload.operands().info, count) != 0)
        throw std::runtime_error("the peer's device_potrf failed");
    });
  }
  if constexpr (N < 64) compare_collectives<T, 2 * N>(timer, peer, rows);
}

}  // namespace batchol::bench
