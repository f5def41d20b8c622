// Solves with a factor that a group of threads share, for few right-hand sides or for many.
#pragma once

#include <batchol/base/callable.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/tile/solve/lane_columns.cuh>

namespace batchol::detail {

/// A thread replaces the `n` elements `b(i)`, at most `Order`, by the solution with the lower triangle `l(row, col)`.
template <Scalar T, int Order, Callable<int, int> Triangle, Callable<int> Column>
__device__ __forceinline__ void substitute_alone(Triangle l, int n, Column b) {
  constexpr int group = 8;
  constexpr int held = Order < 2 * group ? Order : 2 * group;
  [[maybe_unused]] constexpr int unrolled = Order <= 2 * held ? 2 : 1;
#pragma unroll unrolled
  for (int top = 0; top < Order && top < n; top += held) {
    T x[held];
#pragma unroll
    for (int i = 0; i < held; ++i) x[i] = top + i < n ? b(top + i) : T(0);
#pragma unroll unrolled
    for (int first = 0; first < top; first += group) {
      T known[group];
#pragma unroll
      for (int k = 0; k < group; ++k) known[k] = conjugate(T(b(first + k)));
#pragma unroll
      for (int i = 0; i < held; ++i) {
        T sum = 0;
#pragma unroll
        for (int k = group - 1; k >= 0; --k) sum = plus_product(sum, T(l(min(top + i, n - 1), first + k)), known[k]);
        x[i] -= sum;
      }
    }
#pragma unroll
    for (int i = 0; i < held; ++i) {
      if (top + i < n) {
#pragma unroll
        for (int k = 0; k < i; ++k) x[i] = minus_product(x[i], T(l(top + i, top + k)), conjugate(x[k]));
        b(top + i) = x[i] = Divisor<T>::of(l(top + i, top + i)).divide(x[i]);
      }
    }
  }
}

/// The `team`, of whole groups of `Lanes` lanes, replaces the first `columns` columns x of `b` by L^-1 x if `forward`,
/// and then by L^-H x if `backward`. A group takes each of a few columns, and a thread each of many. Barriers are the
/// caller's.
template <int Lanes, int Order, Scalar T, class Factor>
__device__ __forceinline__ void solve_columns(const Factor& l, int n, Strided<T> b, int columns, bool forward,
                                              bool backward, Team team) {
  if (columns <= Order / 8 + 2) {
    for (int col = team.rank / Lanes; col < columns; col += team.size / Lanes)
      solve_column<Lanes, Order>(l, n, b.from_col(col), forward, backward);
    return;
  }
#pragma unroll 1
  for (int col = team.rank; col < columns; col += team.size) {
    if (forward)
      substitute_alone<T, Order>([&](int i, int k) { return T(l(i, k)); }, n, [&](int i) -> T& { return b(i, col); });
    if (backward) {
      substitute_alone<T, Order>([&](int i, int k) { return conjugate(T(l(n - 1 - k, n - 1 - i))); }, n,
                                 [&](int i) -> T& { return b(n - 1 - i, col); });
    }
  }
}

}  // namespace batchol::detail
