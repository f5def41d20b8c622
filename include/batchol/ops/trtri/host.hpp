// Inverses in plain C++, on host memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/host/rows.hpp>
#include <batchol/ops/trtri/spec.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {

/// Returns `info`. The last rows come first, since no others need them.
template <Scalar T>
int invert_on_host(Strided<T> l, int n, Inverse wanted) {
  if (n < 0) return -1;
  for (int k = 0; k < n; ++k) {
    if (is_singular(l.diagonal(k))) return k + 1;
  }
  for (int end = n; end > 0; end -= HostLanes<T>::count) {
    // W L = I is, mirrored and conjugated, X L^H = I.
    const Strided<T> mirrored = l.antitransposed(end);
    solve_host_rows<T>(
        mirrored.as_const(), end, end, std::min(end, HostLanes<T>::count),
        [&](int row, int col, bool fresh) { return fresh ? T(row == col ? 1 : 0) : conjugate(mirrored(col, row)); },
        [&](int row, int col, T x) {
          if (col >= row + (l.unit ? 1 : 0)) mirrored(col, row) = conjugate(x);
        });
  }
  if (wanted == Inverse::of_triangle) return 0;
  multiply_host_triangles(l.as_const(), l.as_const(), l, n);
  for (int i = 0; i < n; ++i) {
    l(i, i) = real_part(l(i, i));
    for (int j = 0; wanted == Inverse::of_product_whole && j < i; ++j) l(j, i) = conjugate(l(i, j));
  }
  return 0;
}

}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::InverseOperation Op, Scalar T>
struct Kernel<Op, Host, T> : detail::RunsAnything, NoScratch {
  static void launch(const InverseProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    for (std::int64_t item = 0; item < problem.count(); ++item) {
      problem.info[item] = detail::invert_on_host(problem.triangle(item), problem.order(item), problem.wanted);
    }
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
