// Block tridiagonal matrices, as dense ones and as their blocks.
#pragma once

#include <algorithm>
#include <cmath>

#include "ops/recipe.cuh"
#include "support/matrices.hpp"
#include "timing/covariance.hpp"

namespace batchol::test {

using tools::Part;

/// Calls `visit(index, item, row, col)` for each element of `parts`, with its place in the dense batch.
template <Scalar T, class Visit>
void for_each_in_blocks(const Matrices<T>& parts, Part which, int blocks, Visit visit) {
  const int each = which == Part::blocks_below ? blocks - 1 : blocks;
  for (int e = 0; e < std::ssize(parts.elements); ++e) {
    const int item = e / parts.n / parts.cols;
    const int first = item % each * parts.n;
    visit(e, item / each, first + (which == Part::blocks_below ? parts.n : 0) + e % parts.n,
          (which == Part::block_rows ? 0 : first) + e / parts.n % parts.cols);
  }
}

template <Scalar T>
Matrices<T> blocks_of(const Matrices<T>& whole, Part which, int blocks) {
  const int n = whole.n / blocks;
  Matrices<T> parts({.n = n,
                     .count = whole.count * (which == Part::blocks_below ? blocks - 1 : blocks),
                     .cols = which == Part::block_rows ? whole.cols : n});
  for_each_in_blocks(parts, which, blocks, [&](int e, int item, int row, int col) {
    parts.elements[e] = whole.elements[(item * whole.cols + col) * whole.n + row];
  });
  return parts;
}

template <Scalar T>
void put_blocks(Matrices<T>& whole, const Matrices<T>& parts, Part which, int blocks) {
  for_each_in_blocks(parts, which, blocks,
                     [&](int e, int item, int row, int col) { whole(item, row, col) = parts.elements[e]; });
}

/// Definite matrices with `blocks` diagonal blocks of order `size.n`. Each is a covariance times a second difference,
/// with a sign for each unknown, so that the coupling reaches from end to end and no two blocks are alike.
template <Scalar T>
Matrices<T> tridiagonal_batch(Size size, int blocks) {
  const int n = size.n;
  Matrices<T> a({.n = n * blocks, .count = size.count});
  const auto scale = [](int k) { return std::copysign(1 + Real<T>{tools::noise(k)} / 4, tools::noise(k + 1)); };
  for (int item = 0; item < a.count; ++item) {
    for (int row = 0; row < a.n; ++row) {
      for (int col = std::max(row / n - 1, 0) * n; col <= row; ++col)
        a(item, row, col) = tools::covariance<T>(n, item, row % n, col % n) *
                            (scale(row) * scale(col) * (row / n == col / n ? 1 : -0.49F));
    }
  }
  return a;
}

}  // namespace batchol::test
