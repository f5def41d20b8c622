// Interleaved batches, beside a kernel that only touches the same bytes.
#pragma once

#include <cstdint>
#include <vector>

#include "common/solve_workload.cuh"
#include "comparison.hpp"
#include "timer.cuh"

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
  tools::PotrfWorkload<T> plain;
  tools::SolveWorkload<T> solves;
  plain.prepare(N, count, Uplo::lower, {.interleaved = true});
  solves.prepare(N, 1, count, tools::Variety::interleaved);
  const auto touch = [&](T* sides) {
    return timer.time(
        "touch", [&] { plain.restore(); },
        [&] {
          launch<touch_interleaved<T, N>>("touch", {.blocks = detail::ceil_div(count, 256), .threads = 256},
                                          plain.matrices()[0].data(), sides, plain.info(), count);
        },
        [] { return true; });
  };

  rows.push_back({"potrf interleaved", "touching its bytes", scalar_name<T>, N, 0, count,
                  potrf_explain(plain.matrices(), nullptr).choice,
                  timer.time_on("potrf", plain, [&] { potrf(plain.matrices(), plain.info()); }), touch(nullptr)});
  const double posv_time = timer.time(
      "posv", [&] { solves.template restore<Posv>(); }, [&] { solves.template run<Posv>({}); },
      [&] { return solves.template is_right<Posv>(); });
  rows.push_back({"posv interleaved", "touching its bytes", scalar_name<T>, N, 1, count,
                  posv_explain(solves.matrices(), solves.sides(), nullptr).choice, posv_time,
                  touch(solves.sides()[0].data())});
  if constexpr (N < 8) compare_interleaved<T, N + 1>(timer, rows);
}

}  // namespace batchol::bench
