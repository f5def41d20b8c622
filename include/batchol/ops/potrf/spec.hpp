// potrf's declaration.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <batchol/checks/checks.hpp>
#include <batchol/ops/potrf/part.hpp>
#include <batchol/ops/potrf/problem.hpp>
#include <batchol/select/families.hpp>
#include <batchol/select/operation.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The options of `potrf` out of place.
struct PotrfOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  /// Sets the other triangle of `l` to zero.
  bool zero_other = false;
};

struct Potrf;

namespace detail {

template <Scalar T>
struct KernelProblem<Potrf, T> : std::type_identity<PotrfPart<T>> {};

/// The values of the key `uplo`, in the order of `Potrf::triangles`.
enum PotrfForm : std::int64_t { lower_form, upper_form, interleaved_form, mixed_form };

template <Scalar T>
PotrfProblem<T> potrf_problem(Checks check, Batch<T> a, int* info, const Options& options) {
  check.square_output("a", a);
  return {.l = lower_view(a, options.uplo), .info = info, .mixed = is_mixed(a), .stream = options.stream};
}

template <Scalar T>
PotrfProblem<T> potrf_problem(Checks check, Batch<const T> a, Batch<T> l, int* info, const Options& options,
                              bool zero_other, std::string_view l_name = "l") {
  check.alike(a, l, l_name);
  check.writable(l_name, l);
  return {.l = lower_view(with_orders_of(l, a), options.uplo),
          .info = info,
          .in_place = false,
          .zero_other = zero_other,
          .mixed = is_mixed(a) || is_mixed(l),
          .a = lower_view(with_orders_of(a, l), options.uplo),
          .stream = options.stream};
}

}  // namespace detail

/// The Cholesky factorization, as the first argument of `Kernel`, `label` and `candidates`.
struct Potrf {
  static constexpr std::string_view name = "potrf";

  template <Scalar T>
  using Problem = PotrfProblem<T>;

  /// `uplo` is the triangle as it lies in column-major memory, unless the items are interleaved or have orders. No
  /// table has rows for the last, so they go to the last resort. `n` weighs 3 because the work grows as its cube.
  static constexpr std::array<std::string_view, 4> triangles = {"lower", "upper", "interleaved", "mixed"};
  static constexpr std::array keys = {detail::Key{.name = "uplo", .words = triangles, .usual = 2}, detail::order_key(3),
                                      detail::batch_key};
  static constexpr std::array last_resort = {Composed::name, Dataflow<>::name, Blocked<>::name, Vendor::name};

  template <Scalar T>
  static detail::Request<Potrf, T> check(Batch<T> a, Pointer<int> info, const Options& options) {
    return {detail::potrf_problem(detail::Checks(name), a, info.get(), options),
            {{{"a", a}, {"info", info.get(), a.count()}}}};
  }

  template <Scalar T>
  static detail::Request<Potrf, T> check(detail::Input<T> a, Batch<T> l, Pointer<int> info,
                                         const PotrfOptions& options) {
    return {detail::potrf_problem(detail::Checks(name), a, l, info.get(), detail::common(options), options.zero_other),
            {{{"a", a}, {"l", l}, {"info", info.get(), a.count()}}}};
  }

  template <Scalar T>
  static constexpr detail::Cell cell(const Problem<T>& problem) {
    detail::PotrfForm form = problem.l.layout() == Layout::col_major ? detail::lower_form : detail::upper_form;
    if (problem.l.orders() != nullptr) form = detail::mixed_form;
    if (problem.l.step() != 1 || problem.a.step() != 1) form = detail::interleaved_form;
    return {form, problem.l.rows(), problem.count()};
  }

  /// A class of orders is looked up as a batch of its largest.
  template <Scalar T>
  static constexpr detail::Cell cell(const detail::PotrfPart<T>& part) {
    Problem<T> problem = part;
    if (part.orders.is_class) problem.l = detail::BatchAccess::without_orders(part.l);
    return cell(problem);
  }

  template <Scalar T>
  static constexpr bool is_empty(const Problem<T>& problem) {
    return problem.l.rows() == 0 || problem.count() == 0;
  }

  /// Some kernel runs any item with no scratch.
  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& /*problem*/) {
    return 0;
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
