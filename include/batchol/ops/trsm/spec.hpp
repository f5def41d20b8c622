// trsm's declaration. Its kernels serve potrs too.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <cuda_runtime_api.h>

#include <batchol/core/batch.hpp>
#include <batchol/core/checks.hpp>
#include <batchol/core/either_side.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/ops/common/storage_key.hpp>
#include <batchol/select/families.hpp>
#include <batchol/select/operation.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// Where the triangle stands: in T X = B, or in X T = B.
enum class Side { left, right };

/// The options of `trsm`.
struct TrsmOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  Side side = Side::left;
  /// Solves with the triangle's conjugate transpose.
  bool adjoint = false;
};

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

  __host__ __device__ constexpr std::int64_t count() const { return b.count(); }
  __host__ __device__ Matrix<const T> factor(std::int64_t item) const { return l[factor_index(item)]; }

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

/// Calls `visit` with each of the passes of an item of order `n` > 0. The backward one is a forward one on mirrored
/// views.
BATCHOL_DETAIL_EITHER_SIDE
template <Scalar T, class Visit>
__host__ __device__ void for_each_pass(const SolveProblem<T>& problem, std::int64_t item, int n, Visit visit) {
  for (int backward = problem.forward ? 0 : 1; backward <= (problem.backward ? 1 : 0); ++backward) {
    Pass<T> pass = {strided(problem.factor(item)), strided(problem.b[item]), {problem.conjugate}};
    if (backward == 1) pass = {pass.l.antitransposed(n), pass.b.upside_down(n), {!problem.conjugate}};
    visit(pass);
  }
}

/// What the specs of `trsm` and `potrs` share.
struct SolveSpec {
  template <Scalar T>
  using Problem = SolveProblem<T>;

  static constexpr std::array keys = {storage_key, order_key(2), Key{.name = "nrhs", .weight = 2}, batch_key};
  static constexpr std::array last_resort = {Tiny::name, Tiled<>::name};

  template <Scalar T>
  static constexpr Cell cell(const Problem<T>& problem) {
    return {storage_of(problem.b), problem.b.rows(), problem.b.cols(), problem.b.count()};
  }

  template <Scalar T>
  static constexpr bool is_empty(const Problem<T>& problem) {
    return BatchAccess::geometry(problem.b).empty();
  }

  /// No kernel needs more for an item than two pointers.
  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& /*problem*/) {
    return 2 * sizeof(T*);
  }
};

template <class Op>
concept SolveOperation = std::derived_from<Op, SolveSpec>;

}  // namespace detail

/// One triangular solve, as the first argument of `Kernel`, `label` and `candidates`.
struct Trsm : detail::SolveSpec {
  static constexpr std::string_view name = "trsm";

  template <Scalar T>
  static detail::Request<Trsm, T> check(Input<T> l, Batch<T> b, const TrsmOptions& options) {
    constexpr detail::Checks check(name);
    const bool left = options.side == Side::left;
    check.choice_of("side", options.side, Side::right, "Side::left or Side::right");
    check.solvable("l", l, "b", b, left);
    check.writable("b", b);

    // The upper triangle, the adjoint and the right side each transpose the lower view once. A backward pass transposes
    // it too, and conjugates.
    const bool backward = ((options.uplo == Uplo::upper) != options.adjoint) == left;
    return {{.l = detail::lower_view(l, options.uplo),
             .b = left ? b : b.transposed(),
             .stream = options.stream,
             .forward = !backward,
             .backward = backward,
             .conjugate = backward != options.adjoint},
            {{{"l", l}, {"b", b}}}};
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
