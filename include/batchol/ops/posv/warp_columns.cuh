// How the warps of a block that has its factor on chip solve the right-hand sides.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <batchol/ops/posv/fused.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/copy/block_copy.cuh>
#include <batchol/tile/solve/vector_solve.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Up to `solvers` warps have a vector each, in which they take one right-hand side after another. The factor has `n`
/// rows after `padding` rows of an identity. The whole block calls each method.
template <Scalar T>
class WarpColumns {
 public:
  static std::size_t bytes(const PosvProblem<T>& problem, int solvers) {
    return sizeof(T) * round_up(problem.factor.l.rows(), strip_width) * solvers;
  }

  /// As many as the block has the warps and the room for, where the factor alone takes that `grid`.
  static int solvers(const PosvProblem<T>& problem, const ItemGrid& grid, const Device& device) {
    const std::int64_t fit =
        items_within(device.shared_bytes, grid.shared_bytes, bytes(problem, 1), grid.threads / warp_size);
    return static_cast<int>(std::min(fit, problem.solve.b.cols()));
  }

  __device__ __forceinline__ WarpColumns(const FusedProblem<T>& problem, Matrix<T> b, int n, int padding, T* memory,
                                         int solvers)
      : problem_(problem),
        b_(strided(b)),
        end_(padding + n),
        padding_(padding),
        solvers_(min(solvers, warp_count())),
        // Resident blocks should not all solve on the same scheduler.
        role_(static_cast<int>((warp_index() + blockIdx.x) % warp_count())),
        vector_(memory + role_ * round_up(n, strip_width), 1, round_up(n, strip_width)) {}

  /// Starts to bring the first right-hand sides.
  __device__ __forceinline__ void fetch() const {
    if (role_ < solvers_) for_each([&](int k, T& x) { arch::copy_async(&x, &b_(k, role_)); });
  }

  /// It starts with a barrier, after which `l` must be whole strips. If a pivot has failed, nothing is written.
  __device__ __forceinline__ void solve(Panel<T, true> l) const {
    await_block_copies();
    if (role_ >= solvers_ || !(l.inverse_root(end_ - 1) > 0)) return;
    const CholeskyBlock top;
    const VectorSolve<T, warp_size, CholeskyBlock> vector(l, top, vector_, 0, end_, end_);
    const ConjugateIf maybe_conj = {!problem_.conjugate};
#pragma unroll 1
    for (std::int64_t col = role_; col < problem_.b.cols(); col += solvers_) {
      vector.assign([&](int k, T fetched) {
        if (k < padding_) return T(0);
        return maybe_conj(col == role_ ? fetched : b_(k - padding_, col));
      });
      vector.forward();
      vector.backward();
      for_each([&](int k, T x) { b_(k, col) = maybe_conj(x); });
      __syncwarp();
    }
  }

 private:
  /// Calls `visit(k, element)` for each of the lane's rows of B.
  template <Callable<int, T&> Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
    for (int k = padding_ + lane_index(); k < end_; k += warp_size) visit(k - padding_, vector_(0, k));
  }

  const FusedProblem<T>& problem_;
  Strided<T> b_;
  int end_, padding_, solvers_, role_;
  Panel<T> vector_;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
