// The host's blocked kernels: several rows go through a triangle together, one in each lane.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <utility>

#include <batchol/core/strided.hpp>
#include <batchol/host/arithmetic.hpp>
#include <batchol/host/lanes.hpp>

namespace batchol::detail {

/// The columns of the rows that lie on the stack at a time.
inline constexpr int host_chunk = 256;

/// The sums that are worked out together, so that they share their loads and fill the CPU's registers.
template <Scalar T>
inline constexpr int host_sums = RealScalar<T> ? 4 : 2;

template <Scalar T>
using HostSums = std::array<HostLanes<T>, host_sums<T>>;

/// For each `e`, the sum of x[k] conj(`coefficient(e, k)`) over k in [`begin`, `end`). As on the GPU, short runs of
/// terms are summed apart, and the last come first.
template <Scalar T, std::invocable<int, int> Coefficient>
[[gnu::flatten]] HostSums<T> sums_of_products(const HostLanes<T>* x, int begin, int end, Coefficient coefficient) {
  constexpr int run = 16;
  return [&]<int... E>(std::integer_sequence<int, E...>) {
    HostSums<T> sums = {};
    for (; end > begin; end -= run) {
      HostSums<T> part = {};
      for (int k = end - 1; k >= std::max(begin, end - run); --k)
        ((part[E] = part[E] + x[k].times_conjugate(coefficient(E, k))), ...);
      ((sums[E] = sums[E] + part[E]), ...);
    }
    return sums;
  }(std::make_integer_sequence<int, host_sums<T>>());
}

/// The same with the rows of `matrix` from `row` on, of which those from `rows` on give any sums, and its columns from
/// `col` on.
template <Scalar T>
HostSums<T> sums_with_rows(const HostLanes<T>* x, int begin, int end, Strided<const T> matrix, int row, int rows,
                           int col) {
  std::array<const T*, host_sums<T>> lines{};
  for (int e = 0; e < host_sums<T>; ++e) lines[e] = &matrix(std::min(row + e, rows - 1), col);
  return sums_of_products(x, begin, end,
                          [&](int e, int k) { return HostLanes<T>::all(lines[e][k * matrix.col_stride]); });
}

template <Scalar T>
HostLanes<T> quotients(HostLanes<T> x, T divisor) {
  if (divisor == T(real_part(divisor))) return x / HostLanes<T>::Part::all(real_part(divisor));
  for (int lane = 0; lane < x.count; ++lane) x.set(lane, quotient(x[lane], divisor));
  return x;
}

/// Replaces `rows` rows C, at most one for each lane, by the X with X L^H = C, for the first `n` columns. If L has
/// `height` rows, their share is also subtracted from the columns of C up to there.
///
/// `load(row, col, fresh)` gives an element: C's own if `fresh`, and else what `store(row, col, value)` was last given.
/// As in an inverse, the rows may lie in the first columns of L: an element is stored only after its last use.
template <Scalar T, std::invocable<int, int, bool> Load, std::invocable<int, int, T> Store>
void solve_host_rows(Strided<const T> l, int n, int height, int rows, Load load, Store store) {
  const auto loaded = [&](int col, bool fresh) {
    HostLanes<T> lanes = {};
    for (int row = 0; row < rows; ++row) lanes.set(row, load(row, col, fresh));
    return lanes;
  };
  const auto put = [&](int col, const HostLanes<T>& lanes) {
    for (int row = 0; row < rows; ++row) store(row, col, lanes[row]);
  };
  HostLanes<T> x[host_chunk];
  for (int first = 0; first == 0 || first < n; first += host_chunk) {
    const int width = std::min(n - first, host_chunk);
    for (int k = 0; k < width; ++k) x[k] = loaded(first + k, first == 0);
    for (int known = 0; known < width; known += host_sums<T>) {
      const HostSums<T> sums = sums_with_rows(x, 0, known, l, first + known, n, first);
      for (int j = known; j < std::min(known + host_sums<T>, width); ++j) {
        HostLanes<T> rest = x[j] - sums[j - known];
        for (int k = known; k < j; ++k) rest = rest - x[k].times_conjugate(HostLanes<T>::all(l(first + j, first + k)));
        x[j] = l.unit ? rest : quotients(rest, conjugate(l(first + j, first + j)));
      }
    }
    for (int k = 0; k < width; ++k) put(first + k, x[k]);
    for (int col = first + width; col < height; col += host_sums<T>) {
      const HostSums<T> sums = sums_with_rows(x, 0, width, l, col, height, first);
      for (int j = col; j < std::min(col + host_sums<T>, height); ++j) put(j, loaded(j, first == 0) - sums[j - col]);
    }
  }
}

/// The lower triangle of `result` becomes that of U^H V, for lower triangles of order `n`. It may be both of them.
template <Scalar T>
void multiply_host_triangles(Strided<const T> u, Strided<const T> v, Strided<T> result, int n) {
  HostLanes<T> x[host_chunk];
  for (int top = 0; top < n; top += HostLanes<T>::count) {
    const int rows = std::min(n - top, HostLanes<T>::count);
    for (int first = top; first < n; first += host_chunk) {
      const int depth = std::min(n - first, host_chunk);
      for (int k = 0; k < depth; ++k) {
        x[k] = {};
        for (int row = 0; row < std::min(rows, first + k - top + 1); ++row) x[k].set(row, u(first + k, top + row));
      }
      // Only the rows' own terms can reach above the diagonal.
      const int own = first == top ? rows : 0;
      for (int col = 0; col < top + rows; col += host_sums<T>) {
        const HostSums<T> below = sums_with_rows(x, own, depth, v.transposed(), col, top + rows, first);
        const HostSums<T> beside = sums_of_products(x, 0, own, [&](int e, int k) {
          return HostLanes<T>::all(col + e <= top + k ? v(top + k, col + e) : T(0));
        });
        for (int j = col; j < std::min(col + host_sums<T>, top + rows); ++j) {
          const HostLanes<T> sum = below[j - col] + beside[j - col];
          for (int row = std::max(j - top, 0); row < rows; ++row)
            result(top + row, j) = conjugate(sum[row]) + (first == top ? T(0) : result(top + row, j));
        }
      }
    }
  }
}

}  // namespace batchol::detail
