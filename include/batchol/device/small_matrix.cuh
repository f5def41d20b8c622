// Matrices whose sizes are known at compile time.
#pragma once

#include <batchol/base/callable.hpp>
#include <batchol/core/matrix.hpp>

namespace batchol::detail {

template <int Rows, int Cols, Callable<int, int> Source>
struct Sized {
  static constexpr int rows = Rows, cols = Cols;

  __device__ __forceinline__ decltype(auto) operator()(int row, int col) const { return source(row, col); }

  Source source;
};

template <Callable<int, int> M>
struct Adjoint {
  static constexpr int rows = std::remove_cvref_t<M>::cols, cols = std::remove_cvref_t<M>::rows;

  __device__ __forceinline__ auto operator()(int row, int col) const { return conjugate(matrix(col, row)); }

  M matrix;
};

}  // namespace batchol::detail

namespace batchol::device {

/// Has the constants `rows` and `cols`, and gives the element (`row`, `col`). One that is written gives a reference.
template <class M>
concept SizedMatrix = requires(M& matrix, int index) {
  requires std::remove_cvref_t<M>::rows >= 1 && std::remove_cvref_t<M>::cols >= 1;
  matrix(index, index);
};

/// A matrix to declare in shared memory, or in a thread's registers. Its elements start undefined.
template <Scalar T, int Rows, int Cols = Rows>
class SmallMatrix {
 public:
  static constexpr int rows = Rows, cols = Cols;

  SmallMatrix() = default;
  /// Every thread would copy all of it. Pass its `view()`.
  SmallMatrix(const SmallMatrix&) = delete;
  SmallMatrix& operator=(const SmallMatrix&) = delete;

  __device__ __forceinline__ Matrix<T> view() { return {reinterpret_cast<T*>(parts_), ld}; }
  __device__ __forceinline__ T& operator()(int row, int col) { return reinterpret_cast<T*>(parts_)[row + col * ld]; }
  __device__ __forceinline__ T operator()(int row, int col) const {
    return reinterpret_cast<const T*>(parts_)[row + col * ld];
  }

 private:
  /// It is odd, so that neither rows nor columns meet bank conflicts.
  static constexpr int ld = Rows | 1;

  /// Shared memory cannot hold a type that has a constructor.
  alignas(T) Real<T> parts_[ld * Cols * (ComplexScalar<T> ? 2 : 1)];
};

/// Gives sizes to a `Matrix`, or to a function of the row and the column. The result holds a copy of `source`.
template <int Rows, int Cols, detail::Callable<int, int> Source>
__device__ __forceinline__ auto sized(Source source) {
  return detail::Sized<Rows, Cols, Source>{source};
}

/// A view of the conjugate transpose, to be read. It refers to `matrix`, unless that is a temporary.
template <SizedMatrix M>
__device__ __forceinline__ auto adjoint(M&& matrix) {
  return detail::Adjoint<M>{static_cast<M&&>(matrix)};
}

}  // namespace batchol::device
