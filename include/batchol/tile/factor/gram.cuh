// The normal equations, summed, factored and solved in a block's shared memory.
#pragma once

#include <batchol/base/callable.hpp>
#include <batchol/tile/factor/panel_factor.cuh>
#include <batchol/tile/product/outer_products.cuh>
#include <batchol/tile/solve/vector_solve.cuh>

namespace batchol::detail {

/// The panel has a column for each of the `n` unknowns, padded to `width`. Its `height` rows go on with one for each
/// right-hand side, so that factoring it also solves forwards: first the `cols` that are summed, and then any that are
/// given. A stage holds `depth` vectors, without the latter.
template <Scalar T>
struct GramShape {
  static constexpr int depth = sizeof(T) == 4 ? 32 : 16;
  /// The strips that are multiplied at once.
  static constexpr int steps = std::same_as<T, double> ? 2 : 1;

  /// The vectors that are summed, of a stage that has that many and then zeros.
  __host__ __device__ static constexpr int summed(int vectors) {
    return steps * strip_width == depth ? depth : round_up(vectors, strip_width);
  }

  __host__ __device__ constexpr GramShape(int unknowns, int summed_sides, int given_sides = 0)
      : n(unknowns),
        cols(summed_sides),
        sides(summed_sides + given_sides),
        width(round_up(n, strip_width)),
        stage_height(width + round_up(cols, strip_width)),
        height(width + round_up(sides, strip_width)) {}

  [[nodiscard]] __host__ __device__ constexpr std::size_t sum_bytes() const {
    return Panel<T, true>::strip_bytes(height + 1, width);
  }
  [[nodiscard]] __host__ __device__ constexpr std::size_t stage_bytes() const {
    return Panel<T>::strip_bytes(stage_height + 1, depth);
  }
  /// The panel's pivots take the place of the stages, which are longer.
  [[nodiscard]] __host__ __device__ constexpr std::size_t bytes(int stages) const {
    return sum_bytes() + stages * stage_bytes();
  }

  int n, cols, sides, width, stage_height, height;
};

/// A panel of that shape, with its stages behind it. The whole block calls each method, with a barrier before it.
template <Scalar T>
class Gram {
 public:
  template <int Lanes = warp_size>
  using Solution = VectorSolve<T, Lanes, CholeskyBlock, true>;

  __device__ __forceinline__ Gram(T* memory, const GramShape<T>& shape) : memory_(memory), shape_(shape) {}

  __device__ __forceinline__ const GramShape<T>& shape() const { return shape_; }
  __device__ __forceinline__ Panel<T, true> panel() const { return {memory_, shape_.height + 1, shape_.width}; }

  __device__ __forceinline__ Panel<T> stage(unsigned index) const {
    const auto before = static_cast<unsigned>(shape_.sum_bytes() / sizeof(T));
    const auto each = static_cast<unsigned>(shape_.stage_bytes() / sizeof(T));
    return {memory_ + before + index * each, shape_.stage_height + 1, GramShape<T>::depth};
  }

  __device__ __forceinline__ void clear() const { clear_shared(memory_, shape_.sum_bytes()); }

  /// Adds the outer products of a stage's first `vectors`, after which it has zeros up to `summed`. The sums of the
  /// padding are dropped, so that may hold anything.
  __device__ __forceinline__ void add(Panel<T> stage, int vectors) const {
    const int depth = GramShape<T>::summed(vectors);
    // One right-hand side is not worth a row of tiles of its own.
    const bool by_dots = shape_.cols == 1 && shape_.width % tile_height == 0;
    add_outer_products<1, GramShape<T>::steps>(
        panel(), shape_.width,
        StripMatrix<Panel<T>>{stage, by_dots ? shape_.width : shape_.stage_height, depth, false});
    if (by_dots) add_dots(stage, depth);
  }

  /// Factors the sum, with `ridge` added to its diagonal. Before that, some thread calls `on_diagonal(k, entry)` for
  /// each entry, and may set the given right-hand sides. It ends in a barrier.
  template <Callable<int, Real<T>> OnDiagonal>
  __device__ __forceinline__ void factor(Real<T> ridge, OnDiagonal on_diagonal) const {
    const Panel<T, true> sums = panel();
    const int n = shape_.n;
    pad_triangle(sums, n, block_threads());
    for (int k = thread_index(); k < n; k += thread_count()) {
      const Real<T> entry = real_part(sums(k, k)) + ridge;
      sums(k, k) = entry;
      on_diagonal(k, entry);
    }
    for (int e = thread_index(); e < (shape_.width - n) * shape_.sides; e += thread_count())
      side(e % shape_.sides, n + e / shape_.sides) = T(0);
    __syncthreads();
    factor_panel(sums, shape_.height, shape_.width);
  }

  /// An element of a right-hand side, and of a spare row that nothing else touches.
  __device__ __forceinline__ T& side(int col, int k) const { return panel()(shape_.width + col, k); }
  __device__ __forceinline__ T& spare(int k) const { return panel()(shape_.height, k); }

  /// Groups of `Lanes` lanes solve backwards, and call `take(col, vector)` with the conjugate of each solution. Whole
  /// warps call it, so `col` may be past the last.
  template <int Lanes = warp_size, Callable<int, Solution<Lanes>> Take>
  __device__ __forceinline__ void solve(Take take) const {
    constexpr int groups = warp_size / Lanes;
    const CholeskyBlock top;
    // Resident blocks should not all solve on the same scheduler.
    for (auto first = static_cast<int>((warp_index() + blockIdx.x) % warp_count()) * groups; first < shape_.sides;
         first += warp_count() * groups) {
      const int col = first + lane_index() / Lanes;
      const Solution<Lanes> vector(panel(), top, panel(), shape_.width + col, col < shape_.sides ? shape_.n : 0,
                                   shape_.n);
      vector.backward();
      take(col, vector);
    }
  }

 private:
  /// A thread takes each of the right-hand side's sums. The last warps have the fewest tiles, so they come first.
  __device__ __forceinline__ void add_dots(Panel<T> stage, int depth) const {
#pragma unroll 1
    for (int col = thread_count() - 1 - thread_index(); col < shape_.n; col += thread_count()) {
      T total = 0;
#pragma unroll 1
      for (int first = 0; first < depth; first += strip_width) {
        T left[strip_width];
        T right[strip_width];
        stage.strip(first).read(shape_.width, 0, left);
        stage.strip(first).read(col, 0, right);
        T sum = 0;
#pragma unroll
        for (int k = 0; k < strip_width; ++k) sum = plus_product(sum, left[k], right[k]);
        total += sum;
      }
      panel()(shape_.width, col) += total;
    }
  }

  T* memory_;
  GramShape<T> shape_;
};

}  // namespace batchol::detail
