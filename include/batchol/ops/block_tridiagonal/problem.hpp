// What the calls on block tridiagonal systems ask of a kernel.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <batchol/core/batch.hpp>
#include <batchol/core/strided.hpp>

namespace batchol::detail {

/// The most right-hand sides that ride along with a factorization.
inline constexpr int most_fused_columns = 8;

/// Each system has `blocks` nodes, numbered from 1. A node has a diagonal block in `d`, right-hand sides in `b`, and
/// unless it is the last, the block below its diagonal one in `e`.
///
/// A call for the upper triangle arrives as the transposed views, which hold the `conjugate` of the matrix.
template <Scalar T>
struct TridiagonalProblem {
  Batch<T> d, e;
  /// In a factorization it has no columns.
  Batch<T> b;
  int blocks;
  /// A factorization sets it. A solve passes over the systems for which it is not 0, unless it is null.
  int* info;
  cudaStream_t stream;
  bool conjugate;
  std::size_t scratch_budget = 0;
  /// Where a forward substitution leaves its results, and whether a solve has yet to make it.
  Batch<T> y = b;
  bool forward = true;
  /// Whether the caller wants the couplings that cyclic reduction fills in, and has room for all of them at `fill`.
  bool keeps_fill = false;
  T* fill = nullptr;

  __host__ __device__ constexpr std::int64_t count() const { return d.count() / blocks; }
  __host__ __device__ constexpr int order() const { return static_cast<int>(d.rows()); }
  __host__ __device__ bool has_failed(std::int64_t system) const { return info != nullptr && info[system] != 0; }

  /// A node's place in `d`, `b` and `y`.
  __host__ __device__ constexpr std::int64_t item(std::int64_t system, int node) const {
    return system * blocks + node - 1;
  }
  __host__ __device__ Matrix<T> diagonal(std::int64_t system, int node) const { return d[item(system, node)]; }
  __host__ __device__ Matrix<T> below(std::int64_t system, int node) const { return e[item(system, node) - system]; }

  /// The `info` of a system, given that of a node's diagonal block.
  __host__ __device__ constexpr int row_in_system(int node, int status) const {
    return status == 0 ? 0 : (node - 1) * order() + status;
  }

  [[nodiscard]] TridiagonalProblem slice(std::int64_t first, std::int64_t systems) const {
    TridiagonalProblem part = *this;
    part.d = d.slice(first * blocks, systems * blocks);
    part.e = e.slice(first * (blocks - 1), systems * (blocks - 1));
    part.b = b.slice(first * blocks, systems * blocks);
    part.y = y.slice(first * blocks, systems * blocks);
    if (info != nullptr) part.info += first;
    if (fill != nullptr) part.fill += first * blocks * d.rows() * d.rows();
    return part;
  }

  /// Calls `visit(part)` for each run of that many systems.
  template <std::invocable<TridiagonalProblem> Visit>
  void for_each_chunk(std::int64_t systems, Visit visit) const {
    for (std::int64_t first = 0; first < count(); first += systems)
      visit(slice(first, count() - first < systems ? count() - first : systems));
  }
};

}  // namespace batchol::detail
