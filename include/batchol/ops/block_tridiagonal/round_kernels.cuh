// The kernels that prepare a round of nodes for calls of potrf and trsm, for blocks of any order.
#pragma once

#include <cstdint>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/block_tridiagonal/elimination.hpp>
#include <batchol/tile/product/generated_product.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// What a round does to its nodes.
enum class Stage { factor, forward, backward };

/// A round's nodes, system after system, and for each the arguments of the calls that follow.
template <Scalar T>
struct Round {
  /// A list of matrices that a solve overwrites, with a status that is not 0 for those to pass over.
  struct Targets {
    T** matrices;
    int* passed;
  };

  Elimination<T> plan;
  int number;
  T** diagonals;
  int* statuses;
  /// The couplings to the later and the earlier neighbours; or in a substitution, first the right-hand sides.
  Targets targets[2];

  __host__ __device__ int nodes() const { return plan.order.nodes_in(number); }
  __host__ __device__ std::int64_t count() const { return plan.problem.count() * nodes(); }

  /// The tiles of the matrices that a node's blocks write.
  __host__ __device__ std::int64_t tiles_down() const {
    return ceil_div(plan.problem.d.rows(), GeneratedProduct<T>::size);
  }
  __host__ __device__ std::int64_t tiles(Stage stage) const {
    if (stage == Stage::factor) return tiles_down() * tiles_down() * (plan.order.cyclic ? 3 : 1);
    return tiles_down() * ceil_div(plan.problem.b.cols(), GeneratedProduct<T>::size);
  }
};

/// A block's tile of one of a round's nodes.
template <Scalar T>
struct RoundTile {
  static constexpr int size = GeneratedProduct<T>::size;

  __device__ __forceinline__ RoundTile(const Round<T>& round, Stage stage)
      : index(blockIdx.x / round.tiles(stage)),
        system(index / round.nodes()),
        node(round.plan.order.node(round.number, static_cast<int>(index % round.nodes()))),
        n(round.plan.problem.order()),
        row(static_cast<int>(blockIdx.x % round.tiles(stage) % round.tiles_down()) * size),
        col(blockIdx.x % round.tiles(stage) / round.tiles_down() * size) {}

  __device__ __forceinline__ bool lists() const { return row == 0 && col == 0 && thread_index() == 0; }

  /// Calls `take(i, j, sum)` for the tile's elements of a b^H, of which b has `cols` rows. Either operand may be
  /// conjugated.
  template <Callable<int, std::int64_t, T> Take, OperandRule Rule>
  __device__ __forceinline__ void multiply(Strided<T> a, ConjugateIf a_conj, Strided<T> b, ConjugateIf b_conj,
                                           std::int64_t cols, const Rule& rule, Take take) const {
    GeneratedProduct<T>::multiply(
        arch::dynamic_shared<T>(), 0, n,
        [&](int i, std::int64_t k) { return row + i < n ? a_conj(a(row + i, k)) : T(0); }, !a.down,
        [&](int j, std::int64_t k) { return col + j < cols ? b_conj(b(col + j, k)) : T(0); }, !b.down,
        [&](int i, int j, T sum) {
          if (row + i < n && col + j < cols) take(row + i, col + j, sum);
        },
        rule);
  }

  std::int64_t index, system;
  int node, n, row;
  std::int64_t col;
};

/// Brings each node's diagonal block and couplings up to date with its children. The tiles of the three lie side by
/// side.
template <Scalar T>
__global__ void __launch_bounds__(GeneratedProduct<T>::threads) gather_fronts(Round<T> round) {
  const Elimination<T>& plan = round.plan;
  RoundTile<T> tile(round, Stage::factor);
  const int node = tile.node;
  const auto coupling = [&](int of, Toward side) { return strided(plan.coupling(tile.system, of, side)); };
  const Strided<T> diagonal = strided(plan.problem.diagonal(tile.system, node));
  if (tile.lists()) {
    round.diagonals[tile.index] = diagonal.data;
    for (int k = 0; k < 2; ++k) {
      const bool exists = plan.order.neighbour(node, static_cast<Toward>(k)) != 0;
      round.targets[k].matrices[tile.index] = exists ? coupling(node, static_cast<Toward>(k)).data : diagonal.data;
      round.targets[k].passed[tile.index] = exists ? 0 : 1;
    }
  }

  const std::int64_t part = tile.col / (round.tiles_down() * tile.size);
  tile.col %= round.tiles_down() * tile.size;
  const Toward own_side = part == 1 ? Toward::later : Toward::earlier;
  if (part == 0 ? tile.col > tile.row : plan.order.neighbour(node, own_side) == 0) return;
  const Strided<T> target = part == 0 ? diagonal : coupling(node, own_side);

  if (part == 2 && round.number == 0) {
    const Matrix<T> given = plan.problem.below(tile.system, node - 1);
    for (int e = thread_index(); e < tile.size * tile.size; e += thread_count()) {
      const int i = tile.row + e % tile.size;
      const std::int64_t j = tile.col + e / tile.size;
      if (i < tile.n && j < tile.n) target(i, j) = conjugate(given(j, i));
    }
  }
  const int generations = plan.order.generations(round.number);
#pragma unroll 1
  for (int turn = 0; turn < 2 * generations; ++turn) {
    const auto side = static_cast<Toward>(turn % 2);
    const int child = plan.order.child(node, turn / 2, side);
    if (child == 0 || (part > 0 && (side != own_side || turn / 2 < generations - 1))) continue;
    tile.multiply(coupling(child, part == 0 ? opposite(side) : side), {false}, coupling(child, opposite(side)), {false},
                  tile.n, FactorOperands{}, [&](int i, std::int64_t j, T sum) {
                    if (part > 0) target(i, j) = -sum;
                    if (part == 0 && j <= i) target(i, j) -= sum;
                  });
  }
}

/// Takes from each node's right-hand sides the share of its children's, or on the way back of its neighbours'.
template <Scalar T>
__global__ void __launch_bounds__(GeneratedProduct<T>::threads) gather_rhs(Round<T> round, Stage stage) {
  const Elimination<T>& plan = round.plan;
  const TridiagonalProblem<T>& problem = plan.problem;
  const RoundTile<T> tile(round, stage);
  const auto rhs = [&](int node) { return strided(problem.b[problem.item(tile.system, node)]); };
  const Strided<T> target = rhs(tile.node);
  if (tile.lists()) {
    round.diagonals[tile.index] = problem.diagonal(tile.system, tile.node).data();
    round.targets[0].matrices[tile.index] = target.data;
    round.targets[0].passed[tile.index] = problem.has_failed(tile.system) ? 1 : 0;
  }
  if (problem.has_failed(tile.system)) return;

  const bool forward = stage == Stage::forward;
#pragma unroll 1
  for (int turn = 0; turn < 2 * (forward ? plan.order.generations(round.number) : 1); ++turn) {
    const auto side = static_cast<Toward>(turn % 2);
    const int other = forward ? plan.order.child(tile.node, turn / 2, side) : plan.order.neighbour(tile.node, side);
    if (other == 0) continue;
    const Strided<T> coupling = forward ? strided(plan.coupling(tile.system, other, opposite(side)))
                                        : strided(plan.coupling(tile.system, tile.node, side)).transposed();
    // The unknowns may lie anywhere in the range, which TF32 numbers do not cover.
    tile.multiply(coupling, {forward == problem.conjugate}, rhs(other).transposed(), {true}, problem.b.cols(),
                  SolveOperands({false}, /*extreme=*/true), [&](int i, std::int64_t j, T sum) { target(i, j) -= sum; });
  }
}

/// A warp records its system's first failure, if that is in this round.
template <Scalar T>
__global__ void __launch_bounds__(warp_size) report_round(Round<T> round) {
  const int* const statuses = round.statuses + std::int64_t{blockIdx.x} * round.nodes();
  const int failed = first_index_where(round.nodes(), [&](int index) { return statuses[index] != 0; });
  int& info = round.plan.problem.info[blockIdx.x];
  if (lane_index() != 0 || (round.number > 0 && info != 0)) return;
  info = failed == 0
             ? 0
             : round.plan.problem.row_in_system(round.plan.order.node(round.number, failed - 1), statuses[failed - 1]);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
