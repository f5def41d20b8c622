// posv as its kernels and selection see it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include <batchol/ops/potrf/spec.hpp>
#include <batchol/ops/potrs/spec.hpp>
#include <batchol/select/steps.hpp>

namespace batchol {

/// A checked call of `posv`: `factor` in place, and then `solve`, which reads that factor and its `info`.
template <Scalar T>
struct PosvProblem {
  PotrfProblem<T> factor;
  /// It may have no right-hand sides.
  SolveProblem<T> solve;
  detail::StepOptions steps = {};
  /// The scratch that a kernel should keep within, if it can.
  std::size_t scratch_budget = 0;
};

/// Factoring and solving in one call, as the first argument of `Kernel`, `label` and `candidates`.
struct Posv {
  static constexpr std::string_view name = "posv";

  template <Scalar T>
  using Problem = PosvProblem<T>;

  static constexpr auto keys = Potrs::keys;
  static constexpr std::array last_resort = {Composed::name};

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

}  // namespace batchol
