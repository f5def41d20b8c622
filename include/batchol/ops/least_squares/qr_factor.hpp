// The triangle of a QR factorization of [X Y], and the fit that follows from it. The host and the GPU share it.
#pragma once

#include <cstdint>

#include <cuda/std/limits>

#include <batchol/base/either_side.hpp>
#include <batchol/numerics/divisor.hpp>
#include <batchol/numerics/rotation.hpp>
#include <batchol/ops/least_squares/probe.hpp>
#include <batchol/ops/least_squares/spec.hpp>

namespace batchol::detail {

/// Threads that work in step: one on the host, a warp on the GPU. Each gets the `sum` of all their values.
template <class W, class T>
concept Workers = requires(const W& workers, T value) {
  { workers.rank + W::size } -> std::same_as<int>;
  { workers.sum(value) } -> std::same_as<T>;
  workers.synchronize();
};

/// x 2^`exponent`.
template <Scalar T>
__host__ __device__ T scaled_by(T x, int exponent) {
  if constexpr (ComplexScalar<T>) {
    return {scaled_by(x.real(), exponent), scaled_by(x.imag(), exponent)};
  } else {
    return cuda::std::ldexp(x, exponent);
  }
}

/// It holds the first n rows of R as the columns of a packed lower trapezoid, so that a row of it belongs to each
/// column of [X Y]. Those columns are scaled by powers of two to about 1, so that nothing overflows or underflows.
template <Scalar T>
class QrFactor {
  using R = Real<T>;

 public:
  __host__ __device__ static std::int64_t elements(const LeastSquaresProblem<T>& problem) {
    const std::int64_t n = problem.w.rows();
    return n * (n + 1) / 2 + (n + 1) * problem.w.cols() + 3 * n;
  }

  __host__ __device__ QrFactor(const LeastSquaresProblem<T>& problem, std::int64_t item, T* memory)
      : problem_(problem),
        item_(item),
        n_(static_cast<int>(problem.w.rows())),
        height_(static_cast<int>(problem.w.rows() + problem.w.cols())),
        memory_(memory) {}

  [[nodiscard]] __host__ __device__ int width() const { return n_; }
  [[nodiscard]] __host__ __device__ int height() const { return height_; }

  __host__ __device__ T& operator()(int row, int col) const {
    return memory_[height_ + 2 * n_ + std::int64_t{col} * (2 * height_ - col - 1) / 2 + row];
  }

  /// Column `col` of [X Y] is held over 2 to this power.
  [[nodiscard]] __host__ __device__ int exponent(int col) const { return static_cast<int>(real_part(memory_[col])); }

  /// A function that gives the elements of that column of [X Y], as scaled.
  [[nodiscard]] __host__ __device__ auto scaled_column(int col) const {
    return [given = column(col), by = -exponent(col)](std::int64_t row) { return scaled_by(given(row, 0), by); };
  }

  /// Clears the row for column `col`, and scales it to suit the rows [`begin`, `end`) of [X Y]. If they are the first,
  /// it gets the root of the ridge, which counts as rows before them.
  __host__ __device__ void start(int col, std::int64_t begin, std::int64_t end) const {
    const double root = col < n_ && begin == 0 ? cuda::std::sqrt(problem_.ridge_of(item_)) : 0;
    const Strided<const T> given = column(col);
    R largest = 0;
    for (std::int64_t row = begin; row < end; ++row) largest = cuda::std::fmax(largest, largest_part(given(row, 0)));
    const double size = cuda::std::fmax(double{largest}, root);
    constexpr int for_zeros = -4096;
    memory_[col] = static_cast<R>(size > 0 && is_finite(size) ? cuda::std::ilogb(size) : for_zeros);
    for (int k = 0; k <= col && k < n_; ++k)
      (*this)(col, k) = k == col ? static_cast<R>(scaled_by(root, -exponent(col))) : 0;
  }

  /// Gives column `col` of [X Y] that exponent, if it is larger than its own.
  __host__ __device__ void raise_exponent(int col, int least) const {
    const int step = exponent(col) - least;
    if (step >= 0) return;
    for (int k = 0; k <= col && k < n_; ++k) (*this)(col, k) = scaled_by((*this)(col, k), step);
    memory_[col] = static_cast<R>(least);
  }

  /// Writes the item's W and `info`, once all rows are in.
  BATCHOL_DETAIL_EITHER_SIDE
  template <Workers<T> W>
  __host__ __device__ void finish(const W& workers) const {
    const int info = dependent_column(workers);
    if (workers.rank == 0) problem_.info[item_] = info;
    const Matrix<T> w = problem_.w[item_];
    for (int col = n_; col < height_; ++col) {
      if (info == 0) substitute(workers, Direction::backward, [&](int k) { return (*this)(col, k); });
      for (int k = workers.rank; k < n_; k += W::size)
        w(k, col - n_) = info == 0 ? scaled_by(unknown(k), exponent(col) - exponent(k)) : T(static_cast<R>(quiet_nan));
    }
  }

 private:
  enum class Direction { forward, backward };

  [[nodiscard]] __host__ __device__ Strided<const T> column(int col) const {
    return col < n_ ? strided(problem_.x[item_]).from_col(col) : strided(problem_.y[item_]).from_col(col - n_);
  }

  [[nodiscard]] __host__ __device__ T& unknown(int k) const { return memory_[height_ + k]; }
  [[nodiscard]] __host__ __device__ T& length(int col) const { return memory_[height_ + n_ + col]; }

  /// The unknowns become the solution of R^H or R with `given(k)`. Returns their sum of squares, weighted backwards by
  /// the columns' lengths.
  BATCHOL_DETAIL_EITHER_SIDE
  template <Workers<T> W, Callable<int> Given>
  __host__ __device__ R substitute(const W& workers, Direction direction, Given given) const {
    const bool forward = direction == Direction::forward;
    R squares = 0;
    workers.synchronize();
    for (int step = 0; step < n_; ++step) {
      const int j = forward ? step : n_ - 1 - step;
      T known = workers.rank == 0 ? -given(j) : T(0);
      for (int k = (forward ? 0 : j + 1) + workers.rank; k < (forward ? j : n_); k += W::size)
        known += plain_product(forward ? conjugate((*this)(j, k)) : (*this)(k, j), unknown(k));
      const T solved = -workers.sum(known) / real_part((*this)(j, j));
      if (workers.rank == 0) unknown(j) = solved;
      squares += cuda::std::norm(forward ? solved : solved * real_part(length(j)));
      workers.synchronize();
    }
    return squares;
  }

  /// 0, or if X is not finite or lacks full rank, the 1-based column that comes nearest to the span of those before it.
  ///
  /// The diagonal alone may hide a tiny singular value, so a step of inverse iteration estimates the least.
  BATCHOL_DETAIL_EITHER_SIDE
  template <Workers<T> W>
  __host__ __device__ int dependent_column(const W& workers) const {
    workers.synchronize();
    for (int col = workers.rank; col < n_; col += W::size) {
      R squares = 0;
      for (int k = 0; k <= col; ++k) squares += cuda::std::norm((*this)(col, k));
      length(col) = cuda::std::sqrt(squares);
    }
    workers.synchronize();
    int nearest = 0;
    R least = 2;
    for (int col = 0; col < n_; ++col) {
      const R distance = real_part((*this)(col, col)) / real_part(length(col));
      // With too few rows, all that is left of the next column is rounding, which may outweigh an earlier distance.
      if (!(distance > 0) || (col == problem_.x.rows() && problem_.ridge_of(item_) == 0)) return col + 1;
      if (distance < least) nearest = col;
      if (distance < least) least = distance;
    }
    if (problem_.ridge_of(item_) > 0) return 0;

    const R first = substitute(workers, Direction::forward, [&](int k) { return length(k) * probe_element<R>(0, k); });
    const R second = substitute(workers, Direction::backward, [&](int k) { return unknown(k); });
    return least > tolerance() && first > tolerance() * tolerance() * second ? 0 : nearest + 1;
  }

  /// The singular value that rounding can leave of a dependence among columns of unit length. Longer problems are
  /// reduced in parts, so that their errors grow no further.
  [[nodiscard]] __host__ __device__ R tolerance() const {
    constexpr std::int64_t longest_part = 2048;
    const std::int64_t rows = problem_.x.rows() < longest_part ? problem_.x.rows() : longest_part;
    return cuda::std::numeric_limits<R>::epsilon() * (2 + cuda::std::sqrt(static_cast<R>(n_ + rows)) / 2);
  }

  const LeastSquaresProblem<T>& problem_;
  std::int64_t item_;
  int n_, height_;
  /// The exponents, a solve's unknowns, the lengths of X's columns, and the trapezoid.
  T* memory_;
};

}  // namespace batchol::detail
