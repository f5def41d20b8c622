// posv's declaration.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <batchol/ops/potrf/spec.hpp>
#include <batchol/ops/potrs/spec.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// A checked call of `posv`: `factor` in place, and then `solve`, which reads that factor and its `info`.
template <Scalar T>
struct PosvProblem {
  PotrfProblem<T> factor;
  /// It may have no right-hand sides.
  SolveProblem<T> solve;
  /// The scratch that a kernel should keep within, if it can.
  std::size_t scratch_budget = 0;
  cudaStream_t stream = factor.stream;
};

namespace detail {

/// The factorization as a step of its own. It must leave out the items whose right-hand sides are out of range, so if
/// each has its own `ld`, it gets `orders` that say which those are.
template <Scalar T>
struct FactorStep {
  explicit FactorStep(const PosvProblem<T>& problem)
      : whole(problem.factor),
        b(problem.solve.b),
        order_count(b.lds() != nullptr && whole.count() == b.count() ? b.count() : 0) {}

  __host__ __device__ int order(std::int64_t item) const {
    const int n = whole.order(item);
    return b.holds(item, n, b.cols()) ? n : -1;
  }

  [[nodiscard]] PotrfProblem<T> given(const int* orders) const {
    PotrfProblem<T> step = whole;
    if (order_count > 0) step.a = step.l = whole.l.with_orders(orders);
    return step;
  }

  PotrfProblem<T> whole;
  Batch<T> b;
  std::int64_t order_count;
};

}  // namespace detail

/// Factoring and solving in one call, as the first argument of `Kernel`, `label` and `candidates`.
struct Posv {
  static constexpr std::string_view name = "posv";

  template <Scalar T>
  using Problem = PosvProblem<T>;

  static constexpr auto keys = Potrs::keys;
  static constexpr std::array last_resort = {Composed::name};

  template <Scalar T>
  static detail::Request<Posv, T> check(Batch<T> a, Batch<T> b, Pointer<int> info, const Options& options) {
    constexpr detail::Checks check(name);
    Problem<T> problem = {detail::potrf_problem(check, a, info.get(), options),
                          detail::potrs_problem(check, "a", a, b, options)};
    problem.factor.mixed |= b.lds() != nullptr && a.count() == b.count();
    problem.solve.info = info.get();
    return {problem, {{{"a", a}, {"b", b}, {"info", info.get(), a.count()}}}};
  }

  template <Scalar T>
  static constexpr detail::Cell cell(const Problem<T>& problem) {
    return {detail::storage_of(problem.factor.l), problem.factor.l.rows(),
            std::max<std::int64_t>(problem.solve.b.cols(), 1), problem.factor.count()};
  }

  template <Scalar T>
  static constexpr bool is_empty(const Problem<T>& problem) {
    return Potrf::is_empty(problem.factor);
  }

  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& problem) {
    return Potrf::item_scratch_bytes(problem.factor);
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
