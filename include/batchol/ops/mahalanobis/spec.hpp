// mahalanobis's declaration. It is a forward solve on copies of the vectors, and their squared lengths.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

#include <batchol/core/real_output.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/reduce/spec.hpp>
#include <batchol/ops/trsm/spec.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {

/// The call has a result for each column of `x`.
template <Scalar T>
void check_result_count(std::string_view call, const Batch<const T>& x) {
  if (fits(x.count(), x.cols(), 0, std::numeric_limits<std::int64_t>::max() / sizeof(double))) return;
  reject(call, "x has ", x.count(), " items of ", x.cols(),
         " cols, which overflows; expected under 2^63 bytes of results");
}

/// The length of an item's vectors; -1 if its order or an `ld` is out of range.
template <Scalar T>
__host__ __device__ int vector_length(const Batch<const T>& l, const Batch<const T>& x, std::int64_t item) {
  const int n = l.order(l.count() == 1 ? 0 : item);
  return x.holds(item, n, x.cols()) ? n : -1;
}

template <Scalar T>
__host__ __device__ double squared_magnitude(T x) {
  const double real = cuda::std::real(x);
  const double imag = cuda::std::imag(x);
  return RealScalar<T> ? real * real : real * real + imag * imag;
}

/// Some items' factors and vectors, packed copies of the vectors, and where their results go. As a job, it is the
/// squared lengths of the copies.
template <Scalar T>
struct Distances : SumOfEachItem<double> {
  Batch<const T> l, x;
  T* copies;
  RealOutput<Real<T>> out;

  __host__ __device__ std::int64_t segments() const { return x.count() * x.cols(); }
  [[nodiscard]] std::int64_t longest() const { return x.rows(); }

  __host__ __device__ std::int64_t length(std::int64_t column) const { return vector_length(l, x, column / x.cols()); }

  /// Fills one element of the copies.
  __host__ __device__ void copy(std::int64_t element) const {
    const std::int64_t column = element / x.rows();
    const std::int64_t row = element % x.rows();
    copies[element] = row < length(column) ? x[column / x.cols()](row, column % x.cols()) : T(0);
  }

  __host__ __device__ double term(std::int64_t column, std::int64_t row) const {
    return squared_magnitude(copies[column * x.rows() + row]);
  }
  __host__ __device__ void finish(std::int64_t column, double sum) const {
    out.set(column, length(column) < 0 ? quiet_nan : sum);
  }
};

/// L is the lower triangle of each item of `l`, or its conjugate.
template <Scalar T>
struct MahalanobisProblem {
  Batch<const T> l, x;
  RealOutput<Real<T>> out;
  bool conjugate;
  cudaStream_t stream;
  std::size_t scratch_budget = 0;

  [[nodiscard]] std::size_t item_bytes() const { return sizeof(T) * x.rows() * x.cols(); }

  /// The `items` items from `first` on.
  [[nodiscard]] Distances<T> part(std::int64_t first, std::int64_t items, T* copies) const {
    return {{}, l.count() == 1 ? l : l.slice(first, items), x.slice(first, items), copies, out.from(first * x.cols())};
  }

  /// What comes between copying a part and reducing it.
  [[nodiscard]] SolveProblem<T> solve(const Distances<T>& part) const {
    return {.l = part.l,
            .b = col_major(part.copies, {.rows = x.rows(), .cols = x.cols(), .count = part.x.count()}),
            .stream = stream,
            .backward = false,
            .conjugate = conjugate};
  }
};

}  // namespace detail

/// Squared Mahalanobis distances, as the first argument of `BATCHOL_INSTANTIATE` and `candidates`.
struct Mahalanobis {
  static constexpr std::string_view name = "mahalanobis";

  template <Scalar T>
  using Problem = detail::MahalanobisProblem<T>;

  static constexpr auto keys = Trsm::keys;
  static constexpr std::array last_resort = {Composed::name};

  template <Element E>
  static detail::Request<Mahalanobis, std::remove_const_t<E>> check(Batch<E> l, detail::Input<E> x,
                                                                    detail::RealOutputFor<E> out,
                                                                    const Options& options) {
    detail::Checks(name).solvable("l", l, "x", x);
    detail::check_result_count(name, x);
    return {{detail::lower_view(l, options.uplo), x, out, options.uplo == Uplo::upper, options.stream},
            {{{"l", detail::Input<E>(l)}, {"x", x}, {"out", out, x.count() * x.cols()}}}};
  }

  template <Scalar T>
  static constexpr detail::Cell cell(const Problem<T>& problem) {
    return {detail::storage_of(problem.x), problem.x.rows(), problem.x.cols(), problem.x.count()};
  }

  template <Scalar T>
  static constexpr bool is_empty(const Problem<T>& problem) {
    return problem.x.cols() == 0 || problem.x.count() == 0;
  }

  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& problem) {
    return problem.item_bytes() + sizeof(T);
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
