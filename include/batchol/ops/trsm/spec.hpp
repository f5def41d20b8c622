// trsm's declaration. Its kernels serve potrs too.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <batchol/checks/checks.hpp>
#include <batchol/core/batch.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/ops/common/storage_key.hpp>
#include <batchol/ops/trsm/problem.hpp>
#include <batchol/ops/trsm/shared_factor.hpp>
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
  /// The diagonal counts as ones, and is not read.
  bool unit_diagonal = false;
};

namespace detail {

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

  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& /*problem*/) {
    return 0;
  }
};

template <class Op>
concept SolveOperation = std::derived_from<Op, SolveSpec>;

}  // namespace detail

/// One triangular solve, as the first argument of `Kernel`, `label` and `candidates`.
struct Trsm : detail::SolveSpec {
  static constexpr std::string_view name = "trsm";

  template <Scalar T>
  static detail::Request<Trsm, T> check(detail::Input<T> l, Batch<T> b, const TrsmOptions& options) {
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
             .conjugate = backward != options.adjoint,
             .unit_diagonal = options.unit_diagonal},
            {{{"l", l}, {"b", b}}}};
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
