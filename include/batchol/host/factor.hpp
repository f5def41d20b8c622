// The host's factorizations: of small matrices together, one in each lane, and of a larger one by blocks of rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include <batchol/core/matrix.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/host/lanes.hpp>
#include <batchol/host/rows.hpp>
#include <batchol/numerics/shift.hpp>

namespace batchol::detail {

/// The largest order of the matrices that are factored together.
inline constexpr int largest_in_lanes = 32;

template <Scalar T>
struct HostItem {
  Strided<const T> a;
  Strided<T> l;
  /// Becomes 0, or the 1-based index of the first bad pivot.
  int* info;
};

/// As on the GPU, a bad pivot's root is NaN, which reaches all later rows.
template <RealScalar R>
R root_of_pivot(R pivot, int col, int& info) {
  if (pivot > 0 && pivot <= std::numeric_limits<R>::max()) return std::sqrt(pivot);
  if (info == 0) info = col + 1;
  return std::numeric_limits<R>::quiet_NaN();
}

/// Factors at most one item for each lane, with `shift` applied to the diagonals.
template <Scalar T>
void factor_in_host_lanes(std::span<const HostItem<T>> items, int n, Shift<Real<T>> shift) {
  const auto count = static_cast<int>(items.size());
  HostLanes<T> triangle[largest_in_lanes * (largest_in_lanes + 1) / 2];
  const auto row = [&](int i) { return triangle + i * (i + 1) / 2; };
  if (count < HostLanes<T>::count) std::fill(row(0), row(n), HostLanes<T>{});
  for (int lane = 0; lane < count; ++lane) {
    const Strided<const T> a = items[lane].a;
    *items[lane].info = 0;
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < i; ++j) row(i)[j].set(lane, a(i, j));
      row(i)[i].set(lane, shift(real_part(a(i, i))));
    }
  }

  for (int j = 0; j < n; ++j) {
    auto roots = HostLanes<T>::Part::all(1);
    for (int top = j; top < n; top += host_sums<T>) {
      const HostSums<T> sums =
          sums_of_products(row(j), 0, j, [&](int e, int k) { return row(std::min(top + e, n - 1))[k]; });
      for (int i = top; i < std::min(top + host_sums<T>, n); ++i) {
        const HostLanes<T> rest = row(i)[j] - sums[i - top].conjugated();
        if (i > j) {
          row(i)[j] = rest / roots;
        } else {
          for (int lane = 0; lane < count; ++lane)
            roots.set(lane, root_of_pivot(rest.parts[0][lane], j, *items[lane].info));
          row(j)[j] = {{roots}};
        }
      }
    }
  }

  for (int lane = 0; lane < count; ++lane) {
    const Strided<T> l = items[lane].l;
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j <= i; ++j) l(i, j) = row(i)[j][lane];
    }
  }
}

/// Each block of rows is solved against the rows above it, and its diagonal block is then factored.
template <Scalar T>
void factor_in_host_rows(const HostItem<T>& item, int n, Shift<Real<T>> shift) {
  *item.info = 0;
  const Strided<const T> a = item.a;
  const Strided<T> l = item.l;
  for (int top = 0; top < n; top += HostLanes<T>::count) {
    const int end = std::min(top + HostLanes<T>::count, n);
    const auto load = [&](int row, int col, bool fresh) {
      const int i = top + row;
      if (col > i) return T(0);
      if (!fresh) return l(i, col);
      return col < i ? a(i, col) : T(shift(real_part(a(i, i))));
    };
    solve_host_rows<T>(l.as_const(), top, end, end - top, load, [&](int row, int col, T value) {
      if (col <= top + row) l(top + row, col) = value;
    });
    for (int i = top; i < end; ++i) {
      for (int j = top; j <= i; ++j) {
        const T rest = l(i, j) - pairwise_sum(top, j, [&](auto k) { return l(i, k) * conjugate(l(j, k)); });
        l(i, j) = j < i ? rest / real_part(l(j, j)) : T(root_of_pivot(real_part(rest), j, *item.info));
      }
    }
  }
}

/// Factors items of order `n`, at most one for each lane. The bits of one do not depend on the others.
template <Scalar T>
void factor_on_host(std::span<const HostItem<T>> items, int n, Shift<Real<T>> shift = {}) {
  if (n <= largest_in_lanes) return factor_in_host_lanes(items, n, shift);
  for (const HostItem<T>& item : items) factor_in_host_rows(item, n, shift);
}

/// The same for one matrix; it returns `info`.
template <Scalar T>
int factor_on_host(Matrix<const T> a, Matrix<T> l, int n, Shift<Real<T>> shift = {}) {
  int info = 0;
  const HostItem<T> item = {strided(a), strided(l), &info};
  factor_on_host<T>({&item, 1}, n, shift);
  return info;
}

}  // namespace batchol::detail
