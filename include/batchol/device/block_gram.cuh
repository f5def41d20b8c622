// Cholesky of a Gram matrix that is fed row by row, and least squares with it, for a block.
#pragma once

#include <batchol/device/block_factor.cuh>
#include <batchol/device/element_source.cuh>
#include <batchol/tile/factor/gram.cuh>

namespace batchol::device {

/// The sums X^H X and X^H Y over any number of rows, for an X of at most `N` columns and a Y of `Columns`. After
/// `potrf` it holds a factor, and has `BlockCholesky`'s methods for that. A one-dimensional block of whole warps calls
/// the constructor and each method.
template <Scalar T, int N, int Columns = 0>
  requires(N >= 1 && N <= 512 && Columns >= 0)
class BlockGram : public detail::BlockFactor<T, N> {
  using Shape = detail::GramShape<T>;

 public:
  /// In shared memory. It holds the sums and the factor, so it must outlive the object.
  struct alignas(16) TempStorage {
    std::byte bytes[Shape(N, Columns).bytes(1)];
  };

  /// Starts with no rows.
  __device__ __forceinline__ explicit BlockGram(TempStorage& storage, int n = N)
      : BlockGram(detail::Gram<T>(reinterpret_cast<T*>(storage.bytes), Shape(n, Columns))) {}

  /// Adds the `rows` rows that `x(row, col)` and `y(row, col)` give. Neighbouring threads ask for neighbouring columns.
  template <ElementSource<T> X, ElementSource<T> Y>
  __device__ __forceinline__ void add_rows(int rows, X x, Y y) {
    const Shape& shape = gram_.shape();
#pragma unroll 1
    for (int first = 0; first < rows; first += Shape::depth) {
      const int count = min(rows - first, Shape::depth);
      // A thread takes each element of a single column, whose load then overlaps those of X.
      const int row = detail::thread_index();
      const T single = Columns == 1 && row < count ? T(y(first + row, 0)) : T(0);
      stage(x, shape.n, first, count, gram_.stage(0));
      if (Columns == 1 && row < Shape::depth) gram_.stage(0)(shape.width, row) = detail::conjugate(single);
      if constexpr (Columns > 1) stage(y, Columns, first, count, gram_.stage(0).from_row(shape.width));
      __syncthreads();
      gram_.add(gram_.stage(0), count);
      __syncthreads();
    }
  }

  template <ElementSource<T> X>
    requires(Columns == 0)
  __device__ __forceinline__ void add_rows(int rows, X x) {
    add_rows(rows, x, x);
  }

  /// Factors X^H X + `ridge` I, once, and returns its `info` to every thread.
  __device__ __forceinline__ int potrf(Real<T> ridge = 0) {
    gram_.factor(ridge, [](int /*k*/, Real<T> /*entry*/) {});
    return this->info();
  }

  /// Sets the n x `Columns` matrix `w` to (X^H X + ridge I)^-1 X^H Y. It may be called once, straight after `potrf`.
  __device__ __forceinline__ void solve(Matrix<T> w) const {
    gram_.solve([&](int col, const typename detail::Gram<T>::template Solution<>& solution) {
      solution.for_each([&](int row, T element) { w(row, col) = detail::conjugate(element); });
    });
    __syncthreads();
  }

 private:
  __device__ __forceinline__ explicit BlockGram(const detail::Gram<T>& gram)
      : detail::BlockFactor<T, N>(gram.panel(), gram.shape().n), gram_(gram) {
    __syncthreads();
    gram_.clear();
    __syncthreads();
  }

  /// The conjugates of `count` rows become a stage's vectors. A thread takes half a stage of one column at a time.
  template <ElementSource<T> Source>
  __device__ __forceinline__ static void stage(Source& source, int cols, int first, int count,
                                               detail::Panel<T> vectors) {
    constexpr int width = Shape::depth / 2;
    const int halves = Shape::summed(count) > width ? 2 : 1;
    for (int e = detail::thread_index(); e < cols * halves; e += detail::thread_count()) {
      const detail::Division place = detail::divided(e, cols);
      const int row = place.quotient * width;
      T held[width] = {};
      const auto take = [&](int i) { held[i] = detail::conjugate(T(source(first + row + i, place.remainder))); };
      // With no test between them, the loads share the work on their addresses.
      if (row + width <= count) {
#pragma unroll
        for (int i = 0; i < width; ++i) take(i);
      } else {
#pragma unroll
        for (int i = 0; i < width - 1; ++i) {
          if (row + i < count) take(i);
        }
      }
#pragma unroll
      for (int i = 0; i < width; i += detail::strip_width) {
        T strip[detail::strip_width];
#pragma unroll
        for (int k = 0; k < detail::strip_width; ++k) strip[k] = held[i + k];
        vectors.strip(row + i).write(place.remainder, 0, strip);
      }
    }
  }

  detail::Gram<T> gram_;
};

}  // namespace batchol::device
