// What trsm and potrs ask of a kernel.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda_runtime_api.h>

#include <batchol/base/callable.hpp>
#include <batchol/base/either_side.hpp>
#include <batchol/core/batch.hpp>
#include <batchol/core/strided.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// A checked call of `trsm` or `potrs`: replace each item B of `b` by L^-1 B if `forward`, and then by L^-H B if
/// `backward`. L is the lower triangle of the item of `l`, or its conjugate.
///
/// Every side, triangle and layout comes down to this, by transposing views.
template <Scalar T>
struct SolveProblem {
  /// A factor for each item of `b`, or one for all.
  Batch<const T> l;
  Batch<T> b;
  cudaStream_t stream;
  bool forward = true;
  bool backward = true;
  bool conjugate = false;
  /// If not null, an `info` for each factor. Where it is not 0, the right-hand sides stay as they are.
  const int* info = nullptr;
  /// The scratch that a kernel should keep within, if it can.
  std::size_t scratch_budget = 0;
  /// Whether the diagonal of L counts as ones, and must not be read.
  bool unit_diagonal = false;

  __host__ __device__ constexpr std::int64_t count() const { return b.count(); }
  __host__ __device__ Matrix<const T> factor(std::int64_t item) const { return l[factor_index(item)]; }

  __host__ __device__ detail::Strided<const T> triangle(std::int64_t item) const {
    return detail::strided(factor(item), unit_diagonal);
  }

  /// The rows of an item of `b` that are solved: none if its factor failed, or an order or `ld` is out of range.
  __host__ __device__ int order(std::int64_t item) const {
    const int n = l.order(factor_index(item));
    const bool failed = info != nullptr && info[factor_index(item)] != 0;
    return n < 0 || failed || !b.holds(item, n, b.cols()) ? 0 : n;
  }

  /// The same call for `items` items, from `first` on.
  [[nodiscard]] SolveProblem slice(std::int64_t first, std::int64_t items) const {
    SolveProblem part = *this;
    part.b = b.slice(first, items);
    if (l.count() == 1) return part;
    part.l = l.slice(first, items);
    if (info != nullptr) part.info += first;
    return part;
  }

 private:
  __host__ __device__ constexpr std::int64_t factor_index(std::int64_t item) const { return l.count() == 1 ? 0 : item; }
};

namespace detail {

/// A forward substitution: b becomes the solution x of `maybe_conj(l)` x = b.
template <Scalar T>
struct Pass {
  Strided<const T> l;
  Strided<T> b;
  ConjugateIf maybe_conj;
};

template <Scalar T>
__host__ __device__ constexpr int pass_count(const SolveProblem<T>& problem) {
  return (problem.forward ? 1 : 0) + (problem.backward ? 1 : 0);
}

/// Pass `index` of an item of order `n` > 0. The backward one is a forward one on mirrored views.
template <Scalar T>
__host__ __device__ Pass<T> pass_of(const SolveProblem<T>& problem, std::int64_t item, int n, int index) {
  const Pass<T> pass = {problem.triangle(item), strided(problem.b[item]), {problem.conjugate}};
  if (index == 0 && problem.forward) return pass;
  return {pass.l.antitransposed(n), pass.b.upside_down(n), {!problem.conjugate}};
}

BATCHOL_DETAIL_EITHER_SIDE
template <Scalar T, Callable<Pass<T>> Visit>
__host__ __device__ void for_each_pass(const SolveProblem<T>& problem, std::int64_t item, int n, Visit visit) {
  for (int index = 0; index < pass_count(problem); ++index) visit(pass_of(problem, item, n, index));
}

}  // namespace detail
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
