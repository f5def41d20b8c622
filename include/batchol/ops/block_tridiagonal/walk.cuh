// A block walks along a system, node after node.
#pragma once

#include <cstddef>
#include <cstdint>

#include <batchol/ops/block_tridiagonal/front.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

struct WalkShape {
  /// With two, which nodes take in turn, a block fetches the next front while it works on this one. With one, twice as
  /// many blocks fit a multiprocessor, and hide each other's waits.
  int fronts;
  /// The right-hand sides.
  int cols;
};

/// The fronts, and behind them the vectors. The whole block calls each method.
template <Scalar T>
class Walk {
 public:
  __host__ __device__ static constexpr std::size_t bytes(std::size_t n, WalkShape shape) {
    return shape.fronts * Front<T, 1>::bytes(n) + front_vector_bytes<T>(n, shape.cols);
  }

  __device__ __forceinline__ Walk(const TridiagonalProblem<T>& problem, std::int64_t system, WalkShape shape)
      : problem_(problem),
        system_(system),
        shape_(shape),
        front_elements_(Front<T, 1>::bytes(problem.order()) / sizeof(T)) {
    clear_shared(arch::dynamic_shared<T>(), bytes(problem.order(), shape));
    __syncthreads();
    front(0).pad();
    front(1).pad();
  }

  __device__ __forceinline__ Front<T, 1> front(int node) const {
    return {arch::dynamic_shared<T>() + (node & (shape_.fronts - 1)) * front_elements_, problem_.order()};
  }

  __device__ __forceinline__ bool looks_ahead() const { return shape_.fronts > 1; }

  /// The rows that a node's front has.
  __device__ __forceinline__ int height(int node) const {
    return (node < problem_.blocks ? 2 : 1) * front(node).width();
  }

  /// It does nothing for a node past either end.
  __device__ __forceinline__ void fetch(int node) const {
    if (node < 1 || node > problem_.blocks) return;
    fetch_diagonal(node);
    fetch_coupling(node);
  }
  __device__ __forceinline__ void fetch_diagonal(int node) const {
    front(node).fetch(problem_.diagonal(system_, node));
  }
  __device__ __forceinline__ void fetch_coupling(int node) const {
    if (node < problem_.blocks) front(node).fetch(strided(problem_.below(system_, node)), Toward::later);
  }

  /// One right-hand side, for a group of `Lanes` lanes. Its vector has the node's part, the next node's, and what has
  /// been fetched for the step that follows.
  template <int Lanes, bool Forward>
  class Substitution {
   public:
    /// It has that `row` of the vectors, for column `col` of the system.
    __device__ __forceinline__ Substitution(const Walk& walk, int row, std::int64_t col)
        : walk_(walk), row_(row), col_(col) {}

    /// Fetches what the first step needs.
    __device__ __forceinline__ void start() const {
      const Strided<T> first = column(Forward ? problem().b : problem().y, Forward ? 1 : problem().blocks);
      for_each([&](int k) { arch::copy_async(&part(2, k), &first(k, 0)); });
    }

    /// Solves for a node's unknowns, when the copies for it have arrived.
    template <OperandRule Top>
    __device__ __forceinline__ void step(int node, const Top& top) const {
      const ConjugateIf maybe_conj = {!problem().conjugate};
      const int next = Forward ? node + 1 : node - 1;
      const bool goes_on = next >= 1 && next <= problem().blocks;
      const Strided<T> coming = column(Forward ? problem().b : problem().y, goes_on ? next : node);
      for_each([&](int k) {
        const T carried = part(Forward ? 1 : 0, k);
        part(0, k) = maybe_conj(part(2, k)) + (Forward ? carried : T(0));
        part(1, k) = Forward ? T(0) : carried;
        if (goes_on) arch::copy_async(&part(2, k), &coming(k, 0));
      });

      const int width = walk_.front(node).width();
      const VectorSolve<T, Lanes, Top> vector(walk_.front(node).panel(), top, walk_.vectors(), row_, width, width);
      if constexpr (Forward) {
        vector.forward();
        vector.pass_below(walk_.height(node));
      } else {
        vector.take_from_below(walk_.height(node));
        vector.backward();
      }
      const Strided<T> result = column(Forward ? problem().y : problem().b, node);
      for_each([&](int k) { result(k, 0) = maybe_conj(part(0, k)); });
    }

   private:
    __device__ __forceinline__ const TridiagonalProblem<T>& problem() const { return walk_.problem_; }
    __device__ __forceinline__ T& part(int index, int k) const {
      return walk_.vectors()(row_, index * walk_.front(0).width() + k);
    }

    __device__ __forceinline__ Strided<T> column(const Batch<T>& batch, int node) const {
      return strided(batch[problem().item(walk_.system_, node)]).from_col(col_);
    }

    template <Callable<int> Visit>
    __device__ __forceinline__ void for_each(Visit visit) const {
#pragma unroll 1
      for (int k = lane_index() % Lanes; k < problem().order(); k += Lanes) visit(k);
      if constexpr (Lanes > 1) __syncwarp();
    }

    const Walk& walk_;
    int row_;
    std::int64_t col_;
  };

 private:
  __device__ __forceinline__ Panel<T> vectors() const {
    return front_vectors(arch::dynamic_shared<T>() + shape_.fronts * front_elements_, problem_.order(), shape_.cols);
  }

  const TridiagonalProblem<T>& problem_;
  std::int64_t system_;
  WalkShape shape_;
  unsigned front_elements_;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
