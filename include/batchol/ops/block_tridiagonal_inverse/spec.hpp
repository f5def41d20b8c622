// block_tridiagonal_inverse's declaration.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <batchol/ops/block_tridiagonal/elimination.hpp>
#include <batchol/ops/block_tridiagonal_posv/spec.hpp>
#include <batchol/ops/potri/spec.hpp>
#include <batchol/ops/trsm/problem.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {

template <Scalar T>
struct TridiagonalInverseProblem : TridiagonalProblem<T> {
  /// Of the diagonal blocks.
  bool both_triangles;
};

/// A block of a Hermitian matrix, as it is stored: whole, as its mirror image, or as a lower triangle.
template <Scalar T>
struct StoredBlock {
  enum class As : std::uint8_t { whole, adjoint, triangle };

  __host__ __device__ T operator()(int row, int col) const {
    const bool mirrored = as == As::adjoint || (as == As::triangle && row < col);
    return ConjugateIf{mirrored}(matrix(mirrored ? col : row, mirrored ? row : col));
  }

  Strided<T> matrix;
  As as = As::whole;
};

/// The blocks of S = A^-1 that lie where the factor has blocks follow from each other, last node first. For a node with
/// the diagonal block L and the couplings C(s) to its neighbours s, let G(s) = C(s) L^-1. Then
///
///   S(s, node)    = - the sum over t of S(s, t) G(t)
///   S(node, node) = (L L^H)^-1 - the sum over s of G(s)^H S(s, node)
///
/// This is an elimination whose couplings have become the G, and whose diagonal blocks (L L^H)^-1. The blocks of S
/// replace them.
template <Scalar T>
struct SelectedInverse : Elimination<T> {
  using As = typename StoredBlock<T>::As;

  /// S(s, t), for two neighbours that exist. Of two different ones, that which went first has the other as a neighbour.
  __host__ __device__ StoredBlock<T> known(std::int64_t system, int node, Toward s, Toward t) const {
    const int row = this->order.neighbour(node, s);
    const int col = this->order.neighbour(node, t);
    if (s == t) return {strided(this->problem.diagonal(system, row)), As::triangle};
    if ((col & -col) < (row & -row)) return {strided(this->coupling(system, col, s))};
    return {strided(this->coupling(system, row, t)), As::adjoint};
  }

  /// Stores an element of S(s, node). Beside the diagonal, the caller's blocks lie below it.
  __host__ __device__ void set_coupling(std::int64_t system, int node, Toward s, int row, int col, T value) const {
    if (s == Toward::earlier && node % 2 != 0) {
      this->problem.below(system, node - 1)(col, row) = conjugate(value);
    } else {
      this->coupling(system, node, s)(row, col) = value;
    }
  }

  /// Stores an element of the lower triangle of S(node, node).
  __host__ __device__ void set_diagonal(std::int64_t system, int node, int row, int col, T value) const {
    const Matrix<T> block = this->problem.diagonal(system, node);
    block(row, col) = row == col ? T(real_part(value)) : value;
    if (both_triangles && row != col) block(col, row) = conjugate(value);
  }
  __host__ __device__ void add_to_diagonal(std::int64_t system, int node, int row, int col, T term) const {
    set_diagonal(system, node, row, col, this->problem.diagonal(system, node)(row, col) + term);
  }

  bool both_triangles;
};

/// G = C L^-1 is the transpose of conj(L)^-H C^T.
template <Scalar T>
SolveProblem<T> division_of_couplings(const Batch<T>& l, const Batch<T>& couplings,
                                      const TridiagonalProblem<T>& problem) {
  return {.l = l,
          .b = couplings.transposed(),
          .stream = problem.stream,
          .forward = false,
          .conjugate = true,
          .scratch_budget = problem.scratch_budget};
}

}  // namespace detail

/// The blocks of the inverses of block tridiagonal matrices, as the first argument of `BATCHOL_INSTANTIATE` and
/// `candidates`.
struct BlockTridiagonalInverse : detail::TridiagonalSpec {
  static constexpr std::string_view name = "block_tridiagonal_inverse";
  static constexpr std::array last_resort = {Composed::name};

  template <Scalar T>
  using Problem = detail::TridiagonalInverseProblem<T>;

  template <Scalar T>
  static detail::Request<BlockTridiagonalInverse, T> check(Batch<T> d, Batch<T> e, std::int64_t blocks,
                                                           Pointer<int> info, const PotriOptions& options) {
    const Problem<T> problem = {written_matrix_of(name, d, e, blocks, info.get(), detail::common(options)),
                                options.both_triangles};
    return {problem, {{{"d", d}, {"e", e}, {"info", info.get(), problem.count()}}}};
  }

  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& problem) {
    return 2 * TridiagonalSpec::item_scratch_bytes(problem);
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
