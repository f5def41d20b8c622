// Interleaved batches, beside a kernel that only touches the same bytes.
#pragma once

#include <cstdint>
#include <vector>

#include "comparison.hpp"
#include "ops/posv.cuh"
#include "timer.cuh"
#include "timing/workload.cuh"

namespace batchol::bench {

/// A thread negates its item's triangle and its one right-hand side, if `b` is not null, and writes its `info`. All its
/// loads are in flight at once.
template <Scalar T, int N>
__global__ void touch_interleaved(T* a, T* b, int* info, std::int64_t count) {
  const std::int64_t item = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (item >= count) return;
  T held[N * (N + 1)];
  const auto for_each_element = [&](auto visit) {
#pragma unroll
    for (int e = 0; e < N * (N + 1); ++e) {
      if (e < N * N && e % N >= e / N) visit(held[e], a[item + e * count]);
      if (e >= N * N && b != nullptr) visit(held[e], b[item + e % N * count]);
    }
  };
  for_each_element([](T& value, const T& stored) { value = stored; });
  for_each_element([](const T& value, T& stored) { stored = -value; });
  info[item] = 0;
}

template <Scalar T, int N = 1>
void compare_interleaved(const Timer& timer, std::vector<Comparison>& rows) {
  constexpr std::int64_t count = 1'000'000;
  const tools::Case shape = {.n = N, .nrhs = 1, .count = count, .packing = {.interleaved = true}};
  const auto record = [&]<tools::Recipe R>(std::string_view subject, R /*recipe*/) {
    tools::Workload<R, T> workload;
    workload.prepare(shape);
    const tools::Operands<T> x = workload.operands();
    const auto touch = [&] {
      launch<touch_interleaved<T, N>>("touch", {.blocks = detail::ceil_div(count, 256), .threads = 256}, x.a[0].data(),
                                      x.b[0].data(), x.info, count);
    };
    rows.push_back({subject, "touching its bytes", scalar_name<T>, N, R::signature.b == tools::Use::none ? 0 : 1, count,
                    workload.choice(), timer.time_call(workload),
                    timer.time("touch", [&] { workload.restore(); }, touch, [] { return true; })});
  };
  record("potrf interleaved", tools::PotrfRecipe());
  record("posv interleaved", tools::PosvRecipe());
  if constexpr (N < 8) compare_interleaved<T, N + 1>(timer, rows);
}

}  // namespace batchol::bench
