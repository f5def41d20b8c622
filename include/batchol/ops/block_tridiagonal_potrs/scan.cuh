// block_tridiagonal_potrs of a few long series, as two scans of affine maps.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/block_tridiagonal/scan.cuh>
#include <batchol/ops/block_tridiagonal/spec.hpp>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A substitution, forwards if the problem says so. A series is a few right-hand sides of a system, and the state is a
/// node's unknowns Y. A link is Y -> C + F Y, as the columns of C and then those of F.
///
/// The way back is the way forward through the mirrored system.
template <Scalar T>
class SubstitutionRecurrence {
 public:
  using Value = T;

  static RecurrenceShape shape(const TridiagonalProblem<T>& problem) {
    const int n = problem.order();
    const auto cols = static_cast<int>(std::min<std::int64_t>(problem.b.cols(), most_cols));
    return {.series = problem.count() * series_of_system(problem),
            .state_size = n * cols,
            .link_size = n * (cols + n),
            .threads = threads_for_lines(cols + n),
            .shared_bytes = sizeof(Extended<T>) * n * (2 * cols + 3 * n) + sizeof(T) * n * n};
  }

  __device__ __forceinline__ SubstitutionRecurrence(const TridiagonalProblem<T>& problem, std::int64_t series)
      : problem_(problem),
        system_(series / series_of_system(problem)),
        first_col_(series % series_of_system(problem) * most_cols),
        n_(problem.order()),
        cols_(problem.b.cols() < most_cols ? static_cast<int>(problem.b.cols()) : most_cols),
        width_(cols_) {}

  __device__ __forceinline__ void start() const {
    for_each_in_columns(cols_, [&](int col, int i) { sums(i, col) = given(0, i, col); });
    fetch_diagonal(0);
    substitute();
  }

  __device__ __forceinline__ void advance(Link<T> link) const {
    const bool composed = link.composed != nullptr;
    for_each_in_columns(cols_ + n_, [&](int col, int i) {
      Extended<T>& held = col < cols_ ? sums(i, col) : map(i, col - cols_);
      if (composed) {
        held = link.composed[col * n_ + i];
      } else {
        held = col < cols_ ? given(link.position + 1, i, col) : -coupling(link.position, i, col - cols_);
      }
    });
    if (!composed) fetch_diagonal(link.position + 1);
    __syncthreads();
    for_each_in_columns(width_, [&](int col, int i) {
      Extended<T> sum = col < cols_ ? sums(i, col) : Extended<T>{};
#pragma unroll 1
      for (int k = 0; k < n_; ++k) sum = multiply_add(map(i, k), state(k, col), sum);
      sums(i, col) = sum;
    });
    if (!composed) return substitute();
    __syncthreads();
    copy_extended(&sums(0, 0), n_ * width_, &state(0, 0));
  }

  __device__ __forceinline__ void start_link(Link<T> link) {
    width_ = cols_ + n_;
    for_each_in_columns(width_, [&](int col, int i) { state(i, col) = Extended<T>(col == cols_ + i ? 1.0 : 0.0); });
    advance(link);
  }

  __device__ __forceinline__ void store_link(Extended<T>* link) const {
    copy_extended(&state(0, 0), n_ * width_, link);
  }

  /// A solution that dies away loses its precision as it underflows, and one that is not finite stays so. Neither is a
  /// reason to walk.
  __device__ __forceinline__ bool agrees_with(const Extended<T>* other) const {
    bool agrees = true;
    for_each_in_columns(cols_, [&](int col, int i) {
      double tolerance = cuda::std::numeric_limits<double>::min();
#pragma unroll 1
      for (int k = 0; k < n_; ++k)
        tolerance = fmax(tolerance, unit_roundoff<T> * largest_part(state(k, col).leading()));
      const Extended<T> own = state(i, col);
      const Extended<T> stored = other[col * n_ + i];
      const auto difference = (own + -stored).leading();
      agrees &= is_finite(difference) ? largest_part(difference) <= tolerance
                                      : !is_finite(own.leading()) && !is_finite(stored.leading());
    });
    return agrees;
  }

  __device__ __forceinline__ void write(int begin, int end) const {
    if (problem_.has_failed(system_)) return;
#pragma unroll 1
    for (int position = begin; position < end; ++position) {
      if (position > begin) advance({position - 1});
      for_each_in_columns(cols_, [&](int col, int i) {
        if (exists(col)) rhs(position)(i, col) = state(i, col).rounded();
      });
    }
  }

 private:
  static constexpr int most_cols = 8;

  __host__ __device__ static std::int64_t series_of_system(const TridiagonalProblem<T>& problem) {
    return ceil_div(problem.b.cols(), most_cols);
  }

  /// Shared memory has these four, in this order.
  __device__ __forceinline__ Extended<T>& state(int i, int col) const {
    return arch::dynamic_shared<Extended<T>>()[col * n_ + i];
  }
  __device__ __forceinline__ Extended<T>& sums(int i, int col) const { return state(i, cols_ + n_ + col); }
  __device__ __forceinline__ Extended<T>& map(int i, int col) const { return sums(i, cols_ + n_ + col); }
  __device__ __forceinline__ T& triangle(int i, int col) const {
    return reinterpret_cast<T*>(&map(0, n_))[col * n_ + i];
  }

  template <Callable<int, int> Visit>
  __device__ __forceinline__ void for_each_in_columns(int cols, Visit visit) const {
    const auto length = [&](int /*col*/) { return n_; };
    for_each_in_lines(cols, length, visit);
  }

  __device__ __forceinline__ int node(int position) const {
    return problem_.forward ? position + 1 : problem_.blocks - position;
  }
  __device__ __forceinline__ bool exists(int col) const { return first_col_ + col < problem_.b.cols(); }

  __device__ __forceinline__ Strided<T> rhs(int position) const {
    const Strided<T> block = strided(problem_.b[problem_.item(system_, node(position))]).from_col(first_col_);
    return problem_.forward ? block : block.upside_down(n_);
  }
  __device__ __forceinline__ Extended<T> given(int position, int i, int col) const {
    return Extended<T>(exists(col) ? rhs(position)(i, col) : T(0));
  }

  __device__ __forceinline__ T coefficient(Matrix<T> block, int i, int j) const {
    const ConjugateIf maybe_conj = {problem_.forward == problem_.conjugate};
    return maybe_conj(problem_.forward ? block(i, j) : block(n_ - 1 - j, n_ - 1 - i));
  }
  __device__ __forceinline__ Extended<T> coupling(int position, int i, int j) const {
    return Extended<T>(coefficient(problem_.below(system_, node(problem_.forward ? position : position + 1)), i, j));
  }

  __device__ __forceinline__ void fetch_diagonal(int position) const {
    for_each_in_columns(n_, [&](int col, int i) {
      if (i >= col) triangle(i, col) = coefficient(problem_.diagonal(system_, node(position)), i, col);
    });
  }

  /// The state becomes the triangle's inverse times the sums. It starts and ends with a barrier.
  __device__ __forceinline__ void substitute() const {
    __syncthreads();
#pragma unroll 1
    for (int k = 0; k < n_; ++k) {
      for_each_in_columns(width_, [&](int col, int i) {
        if (i < k) return;
        Extended<T>& sum = sums(i, col);
        if (k > 0) sum = multiply_add(Extended<T>(-triangle(i, k - 1)), state(k - 1, col), sum);
        if (i == k) state(k, col) = sum / triangle(k, k);
      });
      __syncthreads();
    }
  }

  const TridiagonalProblem<T>& problem_;
  std::int64_t system_, first_col_;
  int n_, cols_;
  /// The state's columns: while a link is made, those of F too.
  int width_;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<BlockTridiagonalPotrs, Scan, T> {
  using Problem = detail::TridiagonalProblem<T>;
  using Substitution = detail::SeriesScan<detail::SubstitutionRecurrence<T>>;

  static Verdict can_run(const Problem& problem, const Device& device) { return Substitution::fits(problem, device); }

  static std::size_t scratch_bytes(const Problem& problem, const Device& /*device*/) {
    return Substitution(problem).scratch_bytes();
  }

  static void launch(Problem problem, const Device& /*device*/, std::span<std::byte> scratch) {
    for (const bool forward : {true, false}) {
      problem.forward = forward;
      Substitution(problem).launch(label<BlockTridiagonalPotrs, Scan>, scratch);
    }
  }
};

}  // namespace batchol
