// The way back of a selected inverse, for blocks of any order: three launches for each round of nodes.
#pragma once

#include <cstdint>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/block_tridiagonal_inverse/spec.hpp>
#include <batchol/tile/product/generated_product.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The blocks S(s, node) go to scratch, since the diagonal block still needs the G that they replace.
enum class BackStep : std::uint8_t { couplings, diagonal, replace };

/// A node has a block of threads for each tile on each side, or for the `diagonal` on one.
template <Scalar T>
__global__ void __launch_bounds__(GeneratedProduct<T>::threads)
    invert_large_nodes(SelectedInverse<T> inverse, int round, BackStep step, T* scratch) {
  using Tile = GeneratedProduct<T>;
  const int n = inverse.problem.order();
  const bool is_diagonal = step == BackStep::diagonal;
  const auto [in_column, tile_row] = divided(blockIdx.x, ceil_div(n, Tile::size));
  const auto [in_side, tile_col] = divided(in_column, ceil_div(n, Tile::size));
  const auto [index, own_side] = divided(in_side, is_diagonal ? 1 : inverse.order.sides());
  const auto [system, place] = divided(index, inverse.order.nodes_in(round));
  const int node = inverse.order.node(round, place);
  const int top = tile_row * Tile::size;
  const int left = tile_col * Tile::size;
  const auto s = static_cast<Toward>(own_side);
  const auto exists = [&](Toward side) { return inverse.order.neighbour(node, side) != 0; };
  if (inverse.problem.has_failed(system) || (is_diagonal ? left > top : !exists(s))) return;
  const auto x = [&, first = std::int64_t{index} * inverse.order.sides()](Toward side) {
    return strided(Matrix<T>(scratch + (first + static_cast<int>(side)) * n * n, n));
  };

  if (step == BackStep::replace) {
    for (int e = thread_index(); e < Tile::size * Tile::size; e += Tile::threads) {
      const int row = top + e % Tile::size;
      const int col = left + e / Tile::size;
      if (row < n && col < n) inverse.set_coupling(system, node, s, row, col, x(s)(row, col));
    }
    return;
  }
  bool fresh = true;
#pragma unroll 1
  for (int side = 0; side < inverse.order.sides(); ++side) {
    const auto t = static_cast<Toward>(side);
    if (!exists(t)) continue;
    const Strided<T> g = strided(inverse.coupling(system, node, t));
    const StoredBlock<T> a =
        is_diagonal ? StoredBlock<T>{g, StoredBlock<T>::As::adjoint} : inverse.known(system, node, s, t);
    const Strided<T> b = is_diagonal ? x(t) : g;
    // An inverse may lie anywhere in the range, which TF32 numbers do not cover.
    const Matrix<const T> variances = inverse.problem.diagonal(system, inverse.order.neighbour(node, t));
    const SolveOperands rule({false}, strided(variances), n, 0);
    Tile::multiply(
        arch::dynamic_shared<T>(), 0, n,
        [&](int i, std::int64_t k) { return top + i < n ? a(top + i, static_cast<int>(k)) : T(0); },
        a.matrix.down == (a.as == StoredBlock<T>::As::adjoint),
        [&](int j, std::int64_t k) { return left + j < n ? conjugate(b(k, left + j)) : T(0); }, b.down,
        [&](int i, int j, T sum) {
          const int row = top + i;
          const int col = left + j;
          if (row >= n || col >= n) return;
          if (!is_diagonal) x(s)(row, col) = (fresh ? T(0) : x(s)(row, col)) - sum;
          if (is_diagonal && row >= col) inverse.add_to_diagonal(system, node, row, col, -sum);
        },
        rule);
    fresh = false;
  }
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
