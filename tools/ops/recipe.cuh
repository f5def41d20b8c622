// How the tuner, the benchmarks and the contract tests see an operation: what it takes, and what its result must be.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>

#include <batchol/select/entry.hpp>

#include "checking/probe.hpp"
#include "common/scalars.hpp"

namespace batchol::tools {

/// What a call does with an operand.
enum class Use { none, read, updated, written };

/// How many real results a call has.
enum class Reals { none, per_item, per_column };

/// The part of a dense matrix that an operand holds, block after block.
enum class Part { whole, diagonal_blocks, blocks_below, block_rows };

struct Takes {
  constexpr Takes(Use how = Use::none, Part which = Part::whole) : use(how), part(which) {}
  constexpr operator Use() const { return use; }

  Use use;
  Part part;
};

/// What a call leaves in an A that it updates.
enum class Leaves { factor, inverse, other };

/// A recipe's operands. It judges them as whole dense matrices.
struct Signature {
  /// The matrices A, their Cholesky factors L, and right-hand sides B.
  Takes a = {}, l = {}, b = {};
  bool info = false;
  Reals reals = Reals::none;
  /// Beside a B, X has its rows and A's columns, and W has A's rows and its columns. Without one, X is any triangle,
  /// and W a whole square. An X that holds `blocks_below` is a part of A, or of L.
  Takes x = {}, w = {};
  /// An `int` for each row, and one for each item in place of `info`.
  Use pivots = Use::none, rank = Use::none;
  Leaves leaves = Leaves::factor;
  /// Whether the reals are no results, but hold `weight_of` each column.
  bool weighted = false;

  /// Whether one item of A or L may serve all of B.
  [[nodiscard]] constexpr bool shares_factor() const { return b != Use::none && l != Use::updated && x == Use::none; }
  [[nodiscard]] constexpr bool factors() const {
    return (a == Use::updated && leaves == Leaves::factor) || l == Use::written;
  }
  [[nodiscard]] constexpr bool in_blocks() const { return x.part != Part::whole; }
};

/// Of either sign, and with a sum that is not 0.
__host__ __device__ constexpr double weight_of(std::int64_t col) { return col % 3 == 1 ? -0.25 : 1.5; }

/// Everything that any call takes. It is given those that its signature names.
template <Scalar T>
struct Operands {
  Batch<T> a, l, b;
  int* info;
  double* reals;
  Batch<T> x = b, w = b;
  int* pivots = nullptr;
  int* rank = info;
  std::int64_t blocks = 1;
};

/// The operands as they were before the call, with A also where the call takes only L.
template <Scalar T>
struct Inputs {
  Batch<const T> a, l, b, x = b;
};

template <Scalar T>
struct Term {
  Batch<const T> stored;
  Form form = Form::whole;
};

/// A recipe also has `arguments(operands)`, the call's arguments before its options as a tuple, and
/// `is_right(judge, inputs, operands)`, which asks the judge whether it `factors`, `solves` or `inverts`, whether
/// the real results are what it `expects`, or whether a ratio that it works out on the host `is_small`. One that is
/// tuned has a `Grid`.
template <class R>
concept Recipe = detail::Operation<typename R::Op> && std::same_as<decltype(R::signature), const Signature>;

/// The options that a recipe's call is given, unless it says otherwise.
struct PlainOptions {
  static Options options(const Options& common) { return common; }
};

/// Calls `function(arguments..., options)`.
template <Recipe R, Scalar T, class Function>
auto apply_recipe(const Operands<T>& operands, const Options& options, Function function) {
  return std::apply([&](const auto&... arguments) { return function(arguments..., R::options(options)); },
                    R::arguments(operands));
}

template <Recipe R, class Policy = Automatic, Scalar T>
void run(const Operands<T>& operands, const Options& options = {}) {
  apply_recipe<R>(operands, options, [](const auto&... all) { R::template call<Policy>(all...); });
}

template <Recipe R, class Policy = Automatic, Scalar T>
Explanation explain(const Operands<T>& operands, const Options& options = {}) {
  return apply_recipe<R>(operands, options, [](const auto&... all) { return R::template explain<Policy>(all...); });
}

template <Recipe R, class Policy = Automatic, Scalar T>
std::size_t workspace_size(const Operands<T>& operands, const Options& options = {}) {
  return apply_recipe<R>(operands, options,
                         [](const auto&... all) { return R::template workspace_size<Policy>(all...); });
}

}  // namespace batchol::tools

/// Within a recipe: its operation, and the public calls of that.
#define BATCHOL_RECIPE_FOR(Operation, function)                \
  using Op = Operation;                                        \
  template <class Policy>                                      \
  static void call(const auto&... all) {                       \
    batchol::function<Policy>(all...);                         \
  }                                                            \
  template <class Policy>                                      \
  static Explanation explain(const auto&... all) {             \
    return batchol::function##_explain<Policy>(all...);        \
  }                                                            \
  template <class Policy>                                      \
  static std::size_t workspace_size(const auto&... all) {      \
    return batchol::function##_workspace_size<Policy>(all...); \
  }

/// An operation's kernels are compiled once for all of this project's programs, in common/kernels.cu.
#ifndef BATCHOL_SHARE_KERNELS
#define BATCHOL_SHARE_KERNELS(Op)                \
  BATCHOL_EXTERN(Op, float);                     \
  BATCHOL_EXTERN(Op, double);                    \
  BATCHOL_EXTERN(Op, batchol::tools::Complex32); \
  BATCHOL_EXTERN(Op, batchol::tools::Complex64)
#endif
