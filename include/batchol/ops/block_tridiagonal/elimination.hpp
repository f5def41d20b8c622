// The order in which a system's nodes are eliminated, and where the factor then lies.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include <batchol/ops/block_tridiagonal/problem.hpp>

namespace batchol::detail {

/// Where another node lies: later in the system, or earlier.
enum class Toward { later, earlier };

__host__ __device__ constexpr Toward opposite(Toward side) {
  return side == Toward::later ? Toward::earlier : Toward::later;
}

/// Nodes go in rounds, and those of a round are independent. In the natural order each round has one. In `cyclic`
/// reduction it has every other one that is left: round r has the odd multiples of 2^r.
///
/// When a node goes, it is coupled to a neighbour on each side, which goes later. Its children are the nodes that had
/// it as a neighbour. Node 0 stands for none.
struct EliminationOrder {
  int blocks;
  bool cyclic;

  [[nodiscard]] __host__ __device__ constexpr bool has_round(int round) const {
    return cyclic ? blocks >> round > 0 : round < blocks;
  }
  [[nodiscard]] constexpr int rounds() const { return cyclic ? std::bit_width(static_cast<unsigned>(blocks)) : blocks; }
  [[nodiscard]] __host__ __device__ constexpr int nodes_in(int round) const {
    return cyclic ? ((blocks >> round) + 1) / 2 : 1;
  }
  [[nodiscard]] __host__ __device__ constexpr int node(int round, int index) const {
    return cyclic ? (2 * index + 1) << round : round + 1;
  }

  /// The most neighbours that a node has when it goes.
  [[nodiscard]] __host__ __device__ constexpr int sides() const { return cyclic ? 2 : 1; }

  [[nodiscard]] __host__ __device__ constexpr int neighbour(int node, Toward side) const {
    if (cyclic) return beside(node, side, node & -node);
    return side == Toward::later ? beside(node, side, 1) : 0;
  }

  /// The most children that a node of that round has on a side.
  [[nodiscard]] __host__ __device__ constexpr int generations(int round) const { return cyclic ? round : 1; }

  /// The last generation's other neighbour is the node's own on that side.
  [[nodiscard]] __host__ __device__ constexpr int child(int node, int generation, Toward side) const {
    return cyclic || side == Toward::earlier ? beside(node, side, 1 << generation) : 0;
  }

 private:
  [[nodiscard]] __host__ __device__ constexpr int beside(int node, Toward side, int distance) const {
    if (side == Toward::earlier) return node - distance;
    return distance <= blocks - node ? node + distance : 0;
  }
};

/// A node's block column of the factor is L, in place of its diagonal block, and for each neighbour a coupling:
/// A(neighbour, node) L^-H. That to the later one takes the node's place in `e`, and the other lies in `fill`.
template <Scalar T>
struct Elimination {
  TridiagonalProblem<T> problem;
  EliminationOrder order;
  T* fill = nullptr;

  /// The scratch for one system.
  static std::size_t fill_bytes(const TridiagonalProblem<T>& problem) {
    return problem.keeps_fill ? 0 : sizeof(T) * problem.blocks * problem.d.rows() * problem.d.rows();
  }

  __host__ __device__ Matrix<T> coupling(std::int64_t system, int node, Toward side) const {
    if (side == Toward::later) return problem.below(system, node);
    return {fill + problem.item(system, node) * problem.d.rows() * problem.d.rows(), problem.d.rows()};
  }
};

}  // namespace batchol::detail
