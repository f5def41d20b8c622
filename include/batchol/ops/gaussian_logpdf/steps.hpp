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
  const R* weights;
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
    return alignment + sizeof(T) * (problem.x.rows() * (problem.factored ? 2 : 1) + 1) * problem.points();
  }

  /// The `memory` is aligned.
  LogpdfBackwardSteps(const Problem& some, std::byte* memory)
      : Problem(some),
        totals(reinterpret_cast<double*>(memory)),
        info(reinterpret_cast<int*>(at(memory, sizeof(double) * some.count()))),
        z(points_at(at(memory, alignment * some.count()))),
        y(some.factored ? points_at(at(memory, (alignment + sizeof(T) * z.rows() * z.cols()) * some.count())) : z),
        weights(reinterpret_cast<Real<T>*>(at(memory, (item_bytes(some) - sizeof(T) * some.points()) * some.count()))) {
  }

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

  [[nodiscard]] WeightTotals<Real<T>> weight_totals() const {
    return {{}, weights, this->count(), this->points(), totals};
  }

  [[nodiscard]] OuterSum<T> sum() const {
    return {.u = z,
            .v = y,
            .weights = weights,
            .sum = gradient(),
            .scale = Normal<T>::exponent * (this->factored ? 2 : 1),
            .part = this->factored ? OuterPart::lower : OuterPart::hermitian,
            .stream = this->stream,
            .subtracted = totals,
            .source_lds = this->a.lds()};
  }

  /// An item of `x` or of `x_bar`, and its copies.
  struct Points {
    /// 0 if it is out of range.
    int n;
    Strided<T> z, y;
  };

  __host__ __device__ Points copies_of(std::int64_t item) const {
    const std::int64_t own = this->count() == 1 ? 0 : item;
    const std::int64_t first = this->count() == 1 ? item * this->x.cols() : 0;
    const int n = this->order(own);
    return {n > 0 ? n : 0, strided(z[own]).from_col(first), strided(y[own]).from_col(first)};
  }

  /// Copies an item of `x`. `move(n, load, store)` calls `store(row, col, load(row, col))` for some of its elements.
  BATCHOL_DETAIL_EITHER_SIDE
  template <class Move>
  __host__ __device__ void gather(std::int64_t item, Move move) const {
    const Points to = copies_of(item);
    const bool readable = this->x.holds(item, to.n, this->x.cols());
    const Strided<const T> from = readable ? strided(this->x[item]) : to.z.as_const();
    move(
        to.n, [&](int row, std::int64_t col) { return from(row, col); },
        [&](int row, std::int64_t col, T element) {
          const T copy = readable ? ConjugateIf{this->conjugate}(element) : T(static_cast<Real<T>>(quiet_nan));
          to.z(row, col) = copy;
          if (this->factored) to.y(row, col) = copy;
        });
  }

  /// The same for an item of `x_bar`, from z.
  BATCHOL_DETAIL_EITHER_SIDE
  template <class Move>
  __host__ __device__ void scatter(std::int64_t item, Move move) const {
    const Points from = copies_of(item);
    const Strided<T> to = strided(this->x_bar[item]);
    const Real<T>* const own = weights + item * this->x.cols();
    move(
        this->x_bar.holds(item, from.n, this->x.cols()) ? from.n : 0,
        [&](int row, std::int64_t col) { return weighted(from.z(row, col), -2 * Normal<T>::exponent * own[col]); },
        [&](int row, std::int64_t col, T element) { to(row, col) = ConjugateIf{this->conjugate}(element); });
  }

  /// For a factor, puts the diagonal of L^-H in its `a_bar`, from every `step`-th entry.
  BATCHOL_DETAIL_EITHER_SIDE
  template <Callable<T> AdjointInverse>
  __host__ __device__ void invert_diagonal(std::int64_t own, int first, int step, AdjointInverse invert) const {
    for (int k = first; this->factored && k < this->order(own); k += step)
      this->a_bar[own](k, k) = invert(this->a[own](k, k));
  }

  double* totals;
  int* info;
  /// They are the same unless the covariances are `factored`.
  Batch<T> z, y;
  /// `out_bar`, in the precision of the scalar.
  Real<T>* weights;

 private:
  /// Sizing has no memory.
  static std::byte* at(std::byte* memory, std::size_t bytes) { return memory != nullptr ? memory + bytes : nullptr; }

  [[nodiscard]] Batch<T> points_at(std::byte* memory) const {
    return col_major(reinterpret_cast<T*>(memory),
                     {.rows = this->x.rows(), .cols = this->points(), .count = this->count()});
  }

  [[nodiscard]] Batch<T> gradient() const { return with_orders_of(this->a_bar, this->a); }
};

}  // namespace batchol::detail
