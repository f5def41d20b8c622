// How an operation declares itself. docs/architecture.md has the recipe.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>

#include <batchol/checks/operand.hpp>
#include <batchol/core/options.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/select/keys.hpp>

namespace batchol::detail {

/// An operation's spec. Besides these members it has `check(arguments..., options)`, which turns a call's arguments
/// into a `Request`, or throws.
template <class Op>
concept Operation = requires(typename Op::template Problem<float> problem) {
  { Op::name } -> std::convertible_to<std::string_view>;
  { Op::keys } -> std::convertible_to<Keys>;
  { Op::last_resort } -> std::convertible_to<std::span<const std::string_view>>;
  { Op::cell(problem) } -> std::same_as<Cell>;
  { Op::is_empty(problem) } -> std::same_as<bool>;
  { Op::item_scratch_bytes(problem) } -> std::same_as<std::size_t>;
  { problem.scratch_budget } -> std::same_as<std::size_t&>;
};

/// What an operation reads: matrices of a scalar, or `int`s.
template <class T>
concept Datum = Scalar<T> || std::same_as<T, int>;

template <Datum T>
constexpr std::string_view datum_name() {
  if constexpr (Scalar<T>) {
    return scalar_name<T>;
  } else {
    return "int";
  }
}

/// The operation whose tables and pin variable `Op` uses.
template <class Op>
struct TunedAs : std::type_identity<Op> {};

/// What selection hands to a kernel: the operation's problem, or a type derived from it.
template <class Op, Datum T>
struct KernelProblem : std::type_identity<typename Op::template Problem<T>> {};

template <class Op, Datum T>
using ProblemOf = typename KernelProblem<Op, T>::type;

/// Turns a problem into an equivalent one that runs faster. An item's bits may then depend on the count, so a call that
/// names its choice is left as it is.
template <class Problem>
struct Rewrite {
  static void apply(Problem& /*problem*/) {}
};

/// A call whose shapes and options have been checked. Its pointers have not, since sizing and explaining need none.
///
/// If the problem is empty, the operands that are written become zero: that is the `info` of an item of order 0.
template <class Op, Datum T>
struct Request {
  ProblemOf<Op, T> problem;
  Operands operands;
};

}  // namespace batchol::detail
