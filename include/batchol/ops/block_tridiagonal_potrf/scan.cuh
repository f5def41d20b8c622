// block_tridiagonal_potrf of a few long series, as a scan of Schur complements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/block_tridiagonal/scan.cuh>
#include <batchol/ops/block_tridiagonal/spec.hpp>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The state is a node's diagonal block, once all earlier nodes are eliminated. A link is what the nodes between its
/// two ends leave on them when they are eliminated: a Hermitian matrix of two blocks, with the later end's own diagonal
/// block added. So advancing is a step of Cholesky's method.
///
/// The front has three blocks: the node's, the later end's, and while a link is made, the earlier end's. Like a state
/// and a link, it is a lower triangle, packed row by row.
template <Scalar T>
class SchurRecurrence {
 public:
  using Value = T;

  static RecurrenceShape shape(const TridiagonalProblem<T>& problem) {
    const int n = problem.order();
    return {.series = problem.count(),
            .state_size = packed(n, 0),
            .link_size = packed(2 * n, 0),
            .threads = threads_for_lines(3 * n - 1),
            .shared_bytes = sizeof(Extended<T>) * packed(3 * n, 0)};
  }

  __device__ __forceinline__ SchurRecurrence(const TridiagonalProblem<T>& problem, std::int64_t system)
      : problem_(problem), system_(system), n_(problem.order()) {}

  __device__ __forceinline__ void start() const {
    for_each_in_triangle(n_, [&](int i, int j) { front(i, j) = diagonal_block(1, i, j); });
  }

  __device__ __forceinline__ void advance(Link<T> link) {
    assemble(link, 2 * n_, 2 * n_);
    eliminate(makes_link_ ? 3 * n_ : 2 * n_);
    if (link.composed == nullptr && !makes_link_) failed_ |= first_bad_pivot(link.position + 1) != 0;
    move_on();
  }

  __device__ __forceinline__ void start_link(Link<T> link) {
    makes_link_ = true;
    for_each_in_link([&](int i, int j, Extended<T>& held, bool mirrored) {
      held = mirrored ? conjugate(element(link, i, j, 2 * n_)) : element(link, i, j, 2 * n_);
    });
  }

  __device__ __forceinline__ void store_link(Extended<T>* link) const {
    for_each_in_link([&](int i, int j, const Extended<T>& held, bool mirrored) {
      link[packed(i, j)] = mirrored ? conjugate(held) : held;
    });
  }

  __device__ __forceinline__ bool agrees_with(const Extended<T>* state) const {
    const auto scale = [&](int k) { return sqrt(fabs(real_part(front(k, k).leading()))); };
    bool agrees = !failed_;
    for_each_in_triangle(n_, [&](int i, int j) {
      agrees &=
          largest_part((front(i, j) + -state[packed(i, j)]).leading()) <= unit_roundoff<T> / 2 * scale(i) * scale(j);
    });
    return agrees;
  }

  __device__ __forceinline__ void write(int begin, int end) const {
    int info = 0;
#pragma unroll 1
    for (int node = begin + 1; node <= end && info == 0; ++node) {
      const int height = node < problem_.blocks ? 2 * n_ : n_;
      // Another block is overwriting the node after `end`.
      assemble({node - 1}, height, node < end ? height : n_);
      eliminate(height);
      const int status = first_bad_pivot(node);
      info = problem_.row_in_system(node, status);
      __syncthreads();
      for_each_in_triangle(height, [&](int i, int j) {
        if (j >= n_) return;
        const T value = front(i, j).rounded();
        if (i >= n_) {
          problem_.below(system_, node)(i - n_, j) = value;
        } else {
          problem_.diagonal(system_, node)(i, j) = i > j ? value : T(j + 1 == status ? nan : real_part(value));
        }
      });
      if (node < end) move_on();
    }
    if (end == problem_.blocks && thread_index() == 0) problem_.info[system_] = info;
  }

 private:
  static constexpr Real<T> nan = cuda::std::numeric_limits<Real<T>>::quiet_NaN();

  __host__ __device__ static constexpr int packed(int row, int col) { return row * (row + 1) / 2 + col; }

  __device__ __forceinline__ static Extended<T>& front(int row, int col) {
    return arch::dynamic_shared<Extended<T>>()[packed(row, col)];
  }

  /// It ends in a barrier.
  template <Callable<int, int> Visit>
  __device__ __forceinline__ static void for_each_in_triangle(int order, Visit visit) {
    const auto length = [](int row) { return row + 1; };
    for_each_in_lines(order, length, visit);
    __syncthreads();
  }

  /// Calls `visit(i, j, held, mirrored)` with the place in the front of each element of the link that is being made.
  template <Callable<int, int, Extended<T>&, bool> Visit>
  __device__ __forceinline__ void for_each_in_link(Visit visit) const {
    for_each_in_triangle(2 * n_, [&](int i, int j) {
      const int row = i < n_ ? 2 * n_ + i : i - n_;
      const int col = j < n_ ? 2 * n_ + j : j - n_;
      visit(i, j, front(max(row, col), min(row, col)), row < col);
    });
  }

  __device__ __forceinline__ Extended<T> diagonal_block(int node, int i, int j) const {
    const T entry = problem_.diagonal(system_, node)(i, j);
    return Extended<T>(i == j ? T(real_part(entry)) : entry);
  }

  /// The columns from `width` on count as zeros.
  __device__ __forceinline__ Extended<T> element(Link<T> link, int i, int j, int width) const {
    if (link.composed != nullptr) return link.composed[packed(i, j)];
    if (i < n_ || j >= width) return {};
    if (j >= n_) return diagonal_block(link.position + 2, i - n_, j - n_);
    return Extended<T>(problem_.below(system_, link.position + 1)(i - n_, j));
  }

  /// Adds the link's first `height` rows and `width` columns to the front, in which the later end is empty.
  __device__ __forceinline__ void assemble(Link<T> link, int height, int width) const {
    for_each_in_triangle(makes_link_ ? 3 * n_ : height, [&](int i, int j) {
      if (i < height) {
        const Extended<T> value = element(link, i, j, width);
        front(i, j) = i < n_ ? front(i, j) + value : value;
      } else if (j >= n_ && j < 2 * n_) {
        front(i, j) = {};
      }
    });
  }

  __device__ __forceinline__ void eliminate(int height) const {
#pragma unroll 1
    for (int k = 0; k < n_; ++k) {
      const Extended<T> inverse = front(k, k).inverse_root();
      Extended<T> root;
#pragma unroll 1
      for (int i = k + thread_index(); i < height; i += thread_count())
        (i == k ? root : front(i, k)) = front(i, k).times_real(inverse);
      __syncthreads();
      if (thread_index() == 0) front(k, k) = root;
      for_each_in_triangle(height - k - 1, [&](int i, int j) {
        Extended<T>& entry = front(k + 1 + i, k + 1 + j);
        entry = multiply_add(-front(k + 1 + i, k), conjugate(front(k + 1 + j, k)), entry);
      });
    }
  }

  /// A singular matrix leaves a pivot that is far below what the working precision can resolve, with either sign. Both
  /// signs fail.
  __device__ __forceinline__ int first_bad_pivot(int node) const {
    return first_index_where(n_, [&](int k) {
      const double given = real_part(problem_.diagonal(system_, node)(k, k));
      return !(real_part(front(k, k).leading()) > sqrt(unit_roundoff<T> / 64) * sqrt(given));
    });
  }

  /// The later end becomes the node.
  __device__ __forceinline__ void move_on() const {
    __syncthreads();
    for_each_in_triangle(n_, [&](int i, int j) {
      front(i, j) = front(n_ + i, n_ + j);
      if (!makes_link_) return;
      front(2 * n_ + i, j) = front(2 * n_ + i, n_ + j);
      front(2 * n_ + j, i) = front(2 * n_ + j, n_ + i);
    });
  }

  const TridiagonalProblem<T>& problem_;
  std::int64_t system_;
  int n_;
  bool makes_link_ = false;
  bool failed_ = false;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<BlockTridiagonalPotrf, Scan, T> {
  using Problem = detail::TridiagonalProblem<T>;
  using Factor = detail::SeriesScan<detail::SchurRecurrence<T>>;

  static Verdict can_run(const Problem& problem, const Device& device) { return Factor::fits(problem, device); }

  static std::size_t scratch_bytes(const Problem& problem, const Device& /*device*/) {
    return Factor(problem).scratch_bytes();
  }

  static void launch(const Problem& problem, const Device& /*device*/, std::span<std::byte> scratch) {
    Factor(problem).launch(label<BlockTridiagonalPotrf, Scan>, scratch);
  }
};

}  // namespace batchol
