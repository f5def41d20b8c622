// A weighted sum of outer products for each item, which is what the gradient of a matrix comes down to.
#pragma once

#include <cstdint>

#include <cuda_runtime_api.h>

#include <batchol/core/batch.hpp>
#include <batchol/core/real_input.hpp>
#include <batchol/core/strided.hpp>

namespace batchol::detail {

/// What is kept of a sum. The rest of the square becomes zero.
enum class OuterPart : std::uint8_t {
  lower,
  strictly_lower,
  hermitian,       ///< All of a sum that is Hermitian as it stands.
  hermitian_part,  ///< The mean of the sum and its adjoint.
};

/// Each item of `sum` becomes `scale` times a part of U W V^H, where W has an item's `weights` on its diagonal. A term
/// whose weight is 0 is left out, even if it is not finite.
template <Scalar T>
struct OuterSum {
  Batch<const T> u, v;
  RealInput<Real<T>> weights;
  Batch<T> sum;
  Real<T> scale;
  OuterPart part;
  cudaStream_t stream;
  /// Of the result.
  ConjugateIf maybe_conj = {false};
  /// Whether V is an upper triangle, below which nothing is read.
  bool v_is_triangle = false;
  /// If not null, so many times what each item of `sum` holds is subtracted before the scaling: its lower triangle if
  /// the part is `hermitian`, and else its diagonal.
  const double* subtracted = nullptr;
  /// If not null, the leading dimensions of the matrices that `sum` has the gradients of.
  const int* source_lds = nullptr;

  __host__ __device__ int order(std::int64_t index) const {
    const int n = sum.order(index);
    return source_lds != nullptr && source_lds[index] < n ? -1 : n;
  }

  __host__ __device__ constexpr std::int64_t count() const { return sum.count(); }

  /// For a `hermitian_part`, each term is followed by its adjoint.
  __host__ __device__ int doubling() const { return part == OuterPart::hermitian_part ? 1 : 0; }
  __host__ __device__ std::int64_t terms() const { return u.cols() << doubling(); }

  /// The operands of an item of order `n`.
  struct Item {
    Strided<const T> u, v;
    std::int64_t first_weight;
    int n;
  };

  __host__ __device__ Item item(std::int64_t index) const {
    return {strided(u[index]), strided(v[index]), index * u.cols(), order(index)};
  }

  /// One side of a term. From row `end` on it is zero.
  struct Vector {
    __host__ __device__ T operator[](int row) const {
      const T value = row < end ? column(row, 0) : T(0);
      return factor == 0 ? T(0) : value * factor;
    }

    Strided<const T> column;
    int end;
    Real<T> factor;
  };

  /// The `Left` one bears the weight.
  template <bool Left>
  __host__ __device__ Vector vector(const Item& of, std::int64_t term) const {
    const std::int64_t col = term >> doubling();
    const bool is_u = ((term & doubling()) == 0) == Left;
    const Real<T> weight = weights[of.first_weight + col];
    return {(is_u ? of.u : of.v).from_col(col), !is_u && v_is_triangle && col < of.n ? static_cast<int>(col) + 1 : of.n,
            Left || weight == 0 ? weight : 1};
  }

  /// The result at (`row`, `col`), in either triangle, from the `total` of the terms in the lower one.
  __host__ __device__ T result(int row, int col, T total) const {
    const T value = maybe_conj(total * (doubling() > 0 ? scale / 2 : scale));
    if (part == OuterPart::lower) return row >= col ? value : T(0);
    if (part == OuterPart::strictly_lower) return row > col ? value : T(0);
    return row == col ? T(real_part(value)) : ConjugateIf{row < col}(value);
  }

  /// Sets an element of the lower triangle, and its mirror image.
  __host__ __device__ void finish(std::int64_t index, int row, int col, T total) const {
    const Matrix<T> target = sum[index];
    if (subtracted != nullptr && subtracted[index] != 0 && (part == OuterPart::hermitian || row == col))
      total -= target(row, col) * static_cast<Real<T>>(subtracted[index]);
    target(row, col) = result(row, col, total);
    if (row != col) target(col, row) = result(col, row, total);
  }

  [[nodiscard]] OuterSum slice(std::int64_t first, std::int64_t items) const {
    OuterSum some = *this;
    some.u = u.slice(first, items);
    some.v = v.slice(first, items);
    some.weights = weights.from(first * u.cols());
    some.sum = sum.slice(first, items);
    if (subtracted != nullptr) some.subtracted += first;
    if (source_lds != nullptr) some.source_lds += first;
    return some;
  }
};

}  // namespace batchol::detail
