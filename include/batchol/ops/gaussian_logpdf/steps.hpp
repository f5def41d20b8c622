// A density and its gradients as calls of other operations, for some covariances at a time. `Composed` and `Host` make
// those calls.
#pragma once

#include <cstddef>
#include <cstdint>

#include <batchol/core/views.hpp>
#include <batchol/ops/gaussian_logpdf/spec.hpp>
#include <batchol/ops/outer_sum/problem.hpp>
#include <batchol/ops/potri/spec.hpp>
#include <batchol/ops/reduce/spec.hpp>

namespace batchol::detail {

/// Factor into scratch, put the squared distances in `out`, and normalize those.
template <Scalar T>
struct LogpdfSteps : LogpdfProblem<T> {
  static std::size_t item_bytes(const LogpdfProblem<T>& problem) {
    return problem.factored ? 0 : sizeof(T) * problem.a.rows() * problem.a.rows();
  }

  LogpdfSteps(const LogpdfProblem<T>& some, T* memory)
      : LogpdfProblem<T>(some),
        copies(col_major(memory, {.rows = some.a.rows(), .cols = some.a.rows(), .count = some.count()})),
        l(some.factored ? some.a : Batch<const T>(with_orders_of(copies, some.a))) {}

  [[nodiscard]] PotrfPart<T> factorization() const { return LogpdfProblem<T>::factorization(copies, this->info); }

  [[nodiscard]] MahalanobisProblem<T> distances() const {
    return {l, this->x, this->out, this->conjugate, this->stream, this->scratch_budget};
  }

  __host__ __device__ void normalize(std::int64_t item, std::int64_t point, const Normalizer<T>& normalizer) const {
    const std::int64_t index = item * this->points() + point;
    this->out.set(index, normalizer.logpdf(this->out[index]));
  }

  Batch<T> copies;
  Batch<const T> l;
};

/// The sums of each covariance's `out_bar`, as a reduction.
template <RealScalar R>
struct WeightTotals : SumOfEachItem<double> {
  RealInput<R> weights;
  std::int64_t items, each;
  double* totals;

  __host__ __device__ std::int64_t segments() const { return items; }
  __host__ __device__ std::int64_t length(std::int64_t /*item*/) const { return each; }
  [[nodiscard]] std::int64_t longest() const { return each; }
  __host__ __device__ double term(std::int64_t item, std::int64_t k) const { return weights[item * each + k]; }
  __host__ __device__ void finish(std::int64_t item, double sum) const { totals[item] = sum; }
};

/// Factor into `a_bar`, `gather` copies of the points and solve them, invert `a_bar`, sum the outer products into it,
/// and `scatter` the points' gradients.
template <Scalar T>
struct LogpdfBackwardSteps : LogpdfBackwardProblem<T> {
  using Problem = LogpdfBackwardProblem<T>;
  static constexpr std::size_t alignment = 16;

  static std::size_t item_bytes(const Problem& problem) {
    return alignment + sizeof(T) * problem.x.rows() * problem.points() * (problem.factored ? 2 : 1);
  }

  /// The `memory` is aligned.
  LogpdfBackwardSteps(const Problem& some, std::byte* memory)
      : Problem(some),
        totals(reinterpret_cast<double*>(memory)),
        info(reinterpret_cast<int*>(at(memory, sizeof(double) * some.count()))),
        z(points_at(at(memory, alignment * some.count()))),
        y(some.factored ? points_at(at(memory, (alignment + sizeof(T) * z.rows() * z.cols()) * some.count())) : z) {}

  [[nodiscard]] PotrfPart<T> factorization() const { return Problem::factorization(this->a_bar, info); }

  /// Gives z, or if it stops half way y.
  [[nodiscard]] SolveProblem<T> solve(bool whole) const {
    return {.l = this->factored ? this->a : Batch<const T>(gradient()),
            .b = whole ? z : y,
            .stream = this->stream,
            .backward = whole,
            .scratch_budget = this->scratch_budget};
  }

  [[nodiscard]] InverseProblem<T> inversion() const {
    return {gradient(), info, this->stream, Inverse::of_product, this->scratch_budget, false, this->a.lds()};
  }

  [[nodiscard]] WeightTotals<Real<T>> weights() const {
    return {{}, this->out_bar, this->count(), this->points(), totals};
  }

  [[nodiscard]] OuterSum<T> sum() const {
    return {.u = z,
            .v = y,
            .weights = this->out_bar,
            .sum = gradient(),
            .scale = Normal<T>::exponent * (this->factored ? 2 : 1),
            .part = this->factored ? OuterPart::lower : OuterPart::hermitian,
            .stream = this->stream,
            .subtracted = totals,
            .source_lds = this->a.lds()};
  }

  /// Copies one element of an item of `x`. A factor's first point also puts the diagonal of L^-H in its `a_bar`.
  BATCHOL_DETAIL_EITHER_SIDE
  template <Callable<T> Reciprocal>
  __host__ __device__ void gather(std::int64_t item, int row, std::int64_t col, Reciprocal reciprocal) const {
    const auto [own, point] = place(item, col);
    const int n = this->order(own);
    if (row >= n) return;
    const bool readable = this->x.holds(item, n, this->x.cols());
    const T element = readable ? this->x[item](row, col) : T(static_cast<Real<T>>(quiet_nan));
    z[own](row, point) = y[own](row, point) = ConjugateIf{this->conjugate}(element);
    if (this->factored && point == 0)
      this->a_bar[own](row, row) = reciprocal(detail::conjugate(this->a[own](row, row)));
  }

  __host__ __device__ void scatter(std::int64_t item, int row, std::int64_t col) const {
    const auto [own, point] = place(item, col);
    const int n = this->order(own);
    if (row >= n || !this->x_bar.holds(item, n, this->x.cols())) return;
    this->x_bar[item](row, col) =
        ConjugateIf{this->conjugate}(weighted(z[own](row, point), -2 * this->weight(item, col)));
  }

  double* totals;
  int* info;
  /// They are the same unless the covariances are `factored`.
  Batch<T> z, y;

 private:
  struct Place {
    std::int64_t covariance, point;
  };

  __host__ __device__ Place place(std::int64_t item, std::int64_t col) const {
    return this->count() == 1 ? Place{0, item * this->x.cols() + col} : Place{item, col};
  }

  /// Sizing has no memory.
  static std::byte* at(std::byte* memory, std::size_t bytes) { return memory != nullptr ? memory + bytes : nullptr; }

  [[nodiscard]] Batch<T> points_at(std::byte* memory) const {
    return col_major(reinterpret_cast<T*>(memory),
                     {.rows = this->x.rows(), .cols = this->points(), .count = this->count()});
  }

  [[nodiscard]] Batch<T> gradient() const { return with_orders_of(this->a_bar, this->a); }
};

}  // namespace batchol::detail
