// least_squares of a few columns and rows, in registers. Normal equations in twice the precision are more accurate than
// QR, so only items that are nearly rank-deficient, or near the ends of the range, are left to that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/order_sizes.hpp>
#include <batchol/ops/least_squares/qr_on_chip.cuh>
#include <batchol/ops/least_squares/spec.hpp>
#include <batchol/tile/extended.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The lower triangle of the Gram matrix of [X y], which becomes its factor. X is padded with the identity.
template <Scalar T, int Order>
class RegisterFit {
  using Value = Extended<T>;
  using Leading = typename Value::Leading;

 public:
  /// In single precision the loads take the time, and neighbouring lanes share their lines. In double it is the
  /// arithmetic, of which each lane would repeat the factorization.
  static constexpr int lanes = std::same_as<Real<T>, float> ? 4 : 1;

  /// The whole warp calls it.
  __device__ __forceinline__ RegisterFit(Strided<const T> x, Strided<const T> y, int m, int n, int lane) {
    // A thread's loads go together, since the L1 cache could not keep a line for each thread until its next row.
    constexpr int at_once = 4;
#pragma unroll 1
    for (int top = lane; top < m; top += at_once * lanes) {
      T rows[at_once][Order + 1];
#pragma unroll
      for (int e = 0; e < at_once; ++e) {
        const int row = min(top + e * lanes, m - 1);
#pragma unroll
        for (int k = 0; k < Order; ++k) rows[e][k] = k < n ? x(row, k) : T(0);
        rows[e][Order] = y(row, 0);
      }
#pragma unroll
      for (int e = 0; e < at_once; ++e) {
        if (top + e * lanes < m) add(rows[e]);
      }
    }
    if constexpr (lanes > 1)
      for_each_entry([](int, int, Value& sum) { sum = Value(sum_in_lanes<lanes>(sum.leading())); });
  }

  /// Returns whether the factor can be trusted.
  __device__ __forceinline__ bool factor(int n, double ridge) {
    bool in_range = std::same_as<Real<T>, float> || largest_y_ == 0 || is_moderate(largest_y_ * largest_y_);
    double squared_lengths[Order];
#pragma unroll
    for (int k = 0; k < Order; ++k) {
      l_[k][k] = l_[k][k] + Value(k < n ? ridge : 1.0);
      squared_lengths[k] = real_part(l_[k][k].leading());
      in_range &= is_moderate(squared_lengths[k]);
    }
#pragma unroll
    for (int k = 0; k < Order; ++k) {
      l_[k][k] = l_[k][k].inverse_root();
#pragma unroll
      for (int i = k + 1; i <= Order; ++i) l_[i][k] = l_[i][k].times_real(l_[k][k]);
      for_each_entry([&](int i, int j, Value& entry) {
        if (j > k) entry = multiply_add(-l_[i][k], conjugate(l_[j][k]), entry);
      });
    }
    return in_range && trace_of_inverse(squared_lengths) < 1 / (least_singular_value * least_singular_value);
  }

  /// Calls `take(k, w)` for each unknown.
  template <Callable<int, T> Take>
  __device__ __forceinline__ void solve(Take take) {
#pragma unroll
    for (int k = Order - 1; k >= 0; --k) {
      const Value unknown = l_[Order][k].times_real(l_[k][k]);
#pragma unroll
      for (int j = 0; j < k; ++j) l_[Order][j] = multiply_add(-unknown, l_[k][j], l_[Order][j]);
      take(k, conjugate(unknown).rounded());
    }
  }

 private:
  /// Of X with columns of unit length. It is well above what QR would call rank-deficient.
  static constexpr double least_singular_value = 128 * cuda::std::numeric_limits<Real<T>>::epsilon();

  __device__ __forceinline__ static bool is_moderate(double square) { return square > 0x1p-400 && square < 0x1p400; }

  __device__ __forceinline__ void add(const T (&row)[Order + 1]) {
    largest_y_ = fmax(largest_y_, largest_part(row[Order]));
    for_each_entry([&](int i, int j, Value& sum) { sum = multiply_add(conjugate(Value(row[i])), Value(row[j]), sum); });
  }

  template <Callable<int, int, Value&> Visit>
  __device__ __forceinline__ void for_each_entry(Visit visit) {
#pragma unroll
    for (int j = 0; j < Order; ++j) {
#pragma unroll
      for (int i = j; i <= Order; ++i) visit(i, j, l_[i][j]);
    }
  }

  /// For columns of unit length: the sum of squares of the factor's inverse.
  __device__ __forceinline__ double trace_of_inverse(const double (&squared_lengths)[Order]) const {
    double trace = 0;
#pragma unroll
    for (int j = 0; j < Order; ++j) {
      Leading column[Order];
#pragma unroll
      for (int i = j; i < Order; ++i) {
        Leading sum = i == j ? 1 : 0;
#pragma unroll
        for (int k = j; k < i; ++k) sum -= times(l_[i][k].leading(), column[k]);
        column[i] = sum * real_part(l_[i][i].leading());
        trace += cuda::std::norm(column[i]) * squared_lengths[j];
      }
    }
    return trace;
  }

  /// A factor's diagonal holds the reciprocals.
  Value l_[Order + 1][Order];
  Real<T> largest_y_ = 0;
};

inline constexpr int tiny_fit_threads = 128;

/// It leaves a 1 in `info` for an item that QR must fit.
template <Scalar T, int Order>
__global__ void __launch_bounds__(tiny_fit_threads) least_squares_tiny(LeastSquaresProblem<T> problem) {
  const GroupItem<RegisterFit<T, Order>::lanes> own(problem.count());
  const auto n = static_cast<int>(problem.w.rows());
  // With no Y, only QR looks at X.
  bool trusted = problem.w.cols() > 0;
#pragma unroll 1
  for (int col = 0; col < problem.w.cols(); ++col) {
    RegisterFit<T, Order> fit(strided(problem.x[own.item]), strided(problem.y[own.item]).from_col(col),
                              static_cast<int>(problem.x.rows()), n, own.lane);
    trusted &= fit.factor(n, problem.ridge_of(own.item));
    fit.solve([&](int k, T unknown) {
      if (own.leads() && k < n) problem.w[own.item](k, col) = unknown;
    });
  }
  if (own.leads()) problem.info[own.item] = trusted ? 0 : 1;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<LeastSquares, Tiny, T> : NoScratch {
  static Verdict can_run(const detail::LeastSquaresProblem<T>& problem, const Device& device) {
    if (problem.x.rows() > most_rows) return Verdict::no("the most rows that it takes are", most_rows);
    if (problem.w.cols() > most_cols) return Verdict::no("the most right-hand sides that it takes are", most_cols);
    return Orders::fits(problem.w.rows(), [&]<int Order>() {
      return detail::fits_device<detail::least_squares_tiny<T, Order>>(device, 0);
    });
  }

  static void launch(const detail::LeastSquaresProblem<T>& problem, const Device& device,
                     std::span<std::byte> /*scratch*/) {
    Orders::with_least(problem.w.rows(), [&]<int Order>() {
      detail::launch_items<detail::least_squares_tiny<T, Order>>(
          label<LeastSquares, Tiny>, problem,
          {.threads = detail::tiny_fit_threads,
           .items_per_block = detail::tiny_fit_threads / detail::RegisterFit<T, Order>::lanes});
    });
    detail::refit_on_chip(label<LeastSquares, Tiny>, problem, device);
  }

 private:
  /// A thread takes the rows, and the right-hand sides, one after another.
  static constexpr std::int64_t most_rows = 64, most_cols = 4;

  using Orders =
      std::conditional_t<sizeof(T) == 4, detail::OrderSizes<3, 5, 8>,
                         std::conditional_t<sizeof(T) == 8, detail::OrderSizes<3, 5>, detail::OrderSizes<3>>>;
};

}  // namespace batchol
