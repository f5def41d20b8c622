// A sum of a few outer products, element by element.
#pragma once

#include <cstdint>

#include <batchol/arch/hints.cuh>
#include <batchol/base/integer.hpp>
#include <batchol/ops/outer_sum/problem.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/layout/strip.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int few_outer_threads = 256;

/// A thread takes an element in each of eight lines of memory. Mirror images come from the same arithmetic.
template <Scalar T>
__global__ void __launch_bounds__(few_outer_threads, sizeof(T) == 4 ? 4 : 2)
    sum_few_outer_products(OuterSum<T> problem) {
  const auto size = static_cast<unsigned>(problem.sum.rows());
  const unsigned threads_each = size * ceil_div(size, strip_width);
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index / threads_each >= problem.count()) return;
  const typename OuterSum<T>::Item item = problem.item(index / threads_each);
  const auto along = static_cast<int>(index % threads_each % size);
  const auto first = static_cast<int>(index % threads_each / size * strip_width);
  if (along >= item.n) return;

  T totals[strip_width] = {};
#pragma unroll 1
  for (std::int64_t col = 0; col < problem.u.cols(); ++col) {
    // No branch stands before the loads, so they all go at once.
    const Real<T> weight = item.weights[col];
    const T own_u = item.u(along, col) * weight;
    const T own_v = item.v(along, col);
    // Or the compiler keeps an address for each line.
    const int from = arch::keep(first);
#pragma unroll
    for (int e = 0; e < strip_width; ++e) {
      const int line = min(from + e, item.n - 1);
      const T u = item.u(line, col) * weight;
      const T v = item.v(line, col);
      const bool is_row = along >= line;
      const T once = plus_product(totals[e], is_row ? own_u : u, is_row ? v : own_v);
      const T twice = plus_product(once, is_row ? own_v : v, is_row ? u : own_u);
      const T total = problem.doubling() > 0 ? twice : once;
      totals[e] = weight != 0 ? total : totals[e];
    }
  }
#pragma unroll
  for (int e = 0; e < strip_width; ++e) {
    const int line = first + e;
    if (line >= item.n) continue;
    item.sum.as_lines()(along, line) =
        problem.result(item.sum.down ? along : line, item.sum.down ? line : along, totals[e]);
  }
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
