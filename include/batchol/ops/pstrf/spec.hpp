// pstrf's declaration.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <batchol/base/callable.hpp>
#include <batchol/base/either_side.hpp>
#include <batchol/checks/checks.hpp>
#include <batchol/core/options.hpp>
#include <batchol/select/families.hpp>
#include <batchol/select/keys.hpp>
#include <batchol/select/operation.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The options of `pstrf`.
struct PstrfOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  /// It stops when no diagonal entry that is left exceeds this. Unset means n times the unit roundoff times the largest
  /// diagonal entry. An entry that is negative by less than this never fails the item.
  std::optional<double> tolerance = std::nullopt;
  /// It stops after this many columns.
  std::optional<std::int64_t> max_rank = std::nullopt;
};

namespace detail {

/// A diagonal entry that is left, as it competes to be the pivot. One that is not finite, or is under the `floor`,
/// counts as infinite, and so fails the item.
template <RealScalar R>
__host__ __device__ R as_candidate(R entry, R floor = cuda::std::numeric_limits<R>::lowest()) {
  return entry >= floor ? entry : cuda::std::numeric_limits<R>::infinity();
}

/// What an item's diagonal entries are measured against.
template <RealScalar R>
class PivotScale {
 public:
  /// A negative `tolerance` stands for the default.
  __host__ __device__ PivotScale(int n, double largest_diagonal, double tolerance) {
    // Kernel matrices whose distances come from |x|^2 + |y|^2 - 2 x y lose hundreds of roundoffs.
    constexpr int input_roundoffs = 1024;
    const double roundoff = unit_roundoff<R> * cuda::std::fmax(largest_diagonal, 0.0);
    threshold_ = tolerance >= 0 ? tolerance : n * roundoff;
    noise_ = static_cast<R>(n * roundoff);
    floor_ =
        cuda::std::fmax(static_cast<R>(-cuda::std::fmax((input_roundoffs + 4.0 * n) * roundoff, tolerance)), lowest);
  }

  /// What a pivot must exceed.
  __host__ __device__ double threshold() const { return threshold_; }

  /// The least that rounding leaves of a semidefinite matrix's diagonal.
  __host__ __device__ R floor() const { return floor_; }
  /// The same after that pivot. One that is mere noise, which only a small tolerance admits, may leave anything.
  __host__ __device__ R floor_after(R pivot) const { return pivot > noise_ ? floor_ : lowest; }

 private:
  static constexpr R lowest = cuda::std::numeric_limits<R>::lowest();

  double threshold_;
  R noise_, floor_;
};

/// The lower triangle of each item of `a` is factored in place. Its pivots start at `pivots[item * a.rows()]`.
template <Scalar T>
struct PivotedProblem {
  Batch<T> a;
  int* pivots;
  int* rank;
  cudaStream_t stream;
  /// Negative for the default.
  double tolerance;
  int max_rank;
  std::size_t scratch_budget = 0;

  __host__ __device__ constexpr std::int64_t count() const { return a.count(); }
  __host__ __device__ int* pivots_of(std::int64_t item) const { return pivots + item * a.rows(); }

  /// An item's rank if step `j` finds that `largest` candidate, or `n` if it goes on.
  __host__ __device__ int rank_at(int j, int n, Real<T> largest, const PivotScale<Real<T>>& scale) const {
    if (largest > cuda::std::numeric_limits<Real<T>>::max()) return -1;
    return largest <= scale.threshold() || j == max_rank ? j : n;
  }

  /// The steps of a panel of that `width`. The last takes a step more, in which it stops, so that it needs no update.
  __host__ __device__ int panel_end(int col, int width, int n) const {
    return col + width < max_rank && col + width < n ? col + width : n;
  }

  [[nodiscard]] PivotedProblem slice(std::int64_t first, std::int64_t items) const {
    return {a.slice(first, items), pivots_of(first), rank + first, stream, tolerance, max_rank, scratch_budget};
  }
};

/// Exchanges rows and columns `j` < `p` of a Hermitian matrix's lower triangle, as far as that concerns index `k`.
BATCHOL_DETAIL_EITHER_SIDE
template <Callable<int, int> Triangle>
__host__ __device__ void swap_symmetric(const Triangle& a, int j, int p, int k) {
  const bool between = j < k && k <= p;
  auto& one = k < j ? a(j, k) : a(k, j);
  const int partner = k == j || k == p ? j + p - k : k;
  auto& other = partner < p ? a(p, partner) : a(partner, p);
  const auto kept = one;
  one = between ? conjugate(other) : other;
  other = between ? conjugate(kept) : kept;
}

}  // namespace detail

/// The factorization with pivoting, as the first argument of `BATCHOL_INSTANTIATE` and `candidates`.
struct Pstrf {
  static constexpr std::string_view name = "pstrf";

  template <Scalar T>
  using Problem = detail::PivotedProblem<T>;

  static constexpr std::array keys = {detail::order_key(3), detail::batch_key};
  static constexpr std::array last_resort = {Tiny::name, Cta::name, Blocked<>::name};

  template <Scalar T>
  static detail::Request<Pstrf, T> check(Batch<T> a, Pointer<int> pivots, Pointer<int> rank,
                                         const PstrfOptions& options) {
    detail::Checks(name).square_output("a", a);
    if (const double tolerance = options.tolerance.value_or(0); !(tolerance >= 0))
      detail::reject(name, "tolerance is ", tolerance, "; expected 0 or more");
    const std::int64_t most = options.max_rank.value_or(a.rows());
    if (most < 0) detail::reject(name, "max_rank is ", most, "; expected 0 or more");
    return {{detail::lower_view(a, options.uplo), pivots.get(), rank.get(), options.stream,
             options.tolerance.value_or(-1), static_cast<int>(most < a.rows() ? most : a.rows())},
            {{{"a", a}, {"pivots", pivots.get(), a.count() * a.rows()}, {"rank", rank.get(), a.count()}}}};
  }

  template <Scalar T>
  static constexpr detail::Cell cell(const Problem<T>& problem) {
    return {problem.a.rows(), problem.count()};
  }

  template <Scalar T>
  static constexpr bool is_empty(const Problem<T>& problem) {
    return problem.a.rows() == 0 || problem.count() == 0;
  }

  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& /*problem*/) {
    return 0;
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
