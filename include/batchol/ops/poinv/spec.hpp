// poinv's declaration.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <batchol/ops/potrf/spec.hpp>
#include <batchol/ops/potri/spec.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The options of `poinv`, which are those of `potri`.
using PoinvOptions = PotriOptions;

namespace detail {

/// A checked call of `poinv`. The inverse goes where `factor` would leave its factor.
template <Scalar T>
struct PoinvProblem {
  PotrfPart<T> factor;
  bool both_triangles = false;
  /// The scratch that a kernel should keep within, if it can.
  std::size_t scratch_budget = 0;
  cudaStream_t stream = factor.stream;

  __host__ __device__ constexpr std::int64_t count() const { return factor.count(); }

  [[nodiscard]] PoinvProblem slice(std::int64_t first, std::int64_t items) const {
    return {factor.slice(first, items), both_triangles, scratch_budget};
  }

  /// The two steps that it is the same as, but for an item that fails.
  [[nodiscard]] PotrfPart<T> factorization() const {
    PotrfPart<T> part = factor;
    part.scratch_budget = scratch_budget;
    return part;
  }
  [[nodiscard]] InverseProblem<T> inversion() const {
    const Inverse wanted = inverse_of_product(both_triangles);
    return {factor.l, factor.info, stream, wanted, scratch_budget, false, factor.a.lds()};
  }

  /// The `index`-th of `step` threads sets its share of a failed item's result to NaN.
  __host__ __device__ void spoil(std::int64_t item, int index, int step) const {
    const Strided<T> lines = strided(factor.l[item]).as_lines();
    const bool down = factor.l.layout() == Layout::col_major;
    const int n = factor.order(item);
    for (int line = 0; line < n; ++line) {
      const int end = down || both_triangles ? n : line + 1;
      for (int along = (down && !both_triangles ? line : 0) + index; along < end; along += step)
        lines(along, line) = static_cast<Real<T>>(quiet_nan);
    }
  }
};

}  // namespace detail

/// The inverse of a positive definite matrix, as the first argument of `Kernel`, `label` and `candidates`.
struct Poinv {
  static constexpr std::string_view name = "poinv";

  template <Scalar T>
  using Problem = detail::PoinvProblem<T>;

  static constexpr auto keys = Potri::keys;
  static constexpr std::array last_resort = {Composed::name};

  template <Scalar T>
  static detail::Request<Poinv, T> check(Batch<T> a, Pointer<int> info, const PoinvOptions& options) {
    return {
        {detail::potrf_problem(detail::Checks(name), a, info.get(), detail::common(options)), options.both_triangles},
        {{{"a", a}, {"info", info.get(), a.count()}}}};
  }

  template <Scalar T>
  static detail::Request<Poinv, T> check(detail::Input<T> a, Batch<T> inverse, Pointer<int> info,
                                         const PoinvOptions& options) {
    return {
        {detail::potrf_problem(detail::Checks(name), a, inverse, info.get(), detail::common(options), false, "inverse"),
         options.both_triangles},
        {{{"a", a}, {"inverse", inverse}, {"info", info.get(), a.count()}}}};
  }

  template <Scalar T>
  static constexpr detail::Cell cell(const Problem<T>& problem) {
    return {problem.factor.l.rows(), problem.count()};
  }

  template <Scalar T>
  static constexpr bool is_empty(const Problem<T>& problem) {
    return Potrf::is_empty(problem.factor);
  }

  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& /*problem*/) {
    return 0;
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
