// A weighted sum of outer products for each item, which is what the gradient of a matrix comes down to.
#pragma once

#include <cstdint>

#include <cuda_runtime_api.h>

#include <batchol/core/batch.hpp>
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
  const Real<T>* weights;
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
    const Real<T>* weights;
    Strided<T> sum;
    Real<T> subtracted;
    int n;
  };

  __host__ __device__ Item item(std::int64_t index) const {
    return {strided(u[index]),
            strided(v[index]),
            weights + index * u.cols(),
            strided(sum[index]),
            subtracted != nullptr ? static_cast<Real<T>>(subtracted[index]) : 0,
            order(index)};
  }

  /// Whether a term's `Left` vector, or its right one, is a column of U.
  template <bool Left>
  __host__ __device__ bool is_of_u(std::int64_t term) const {
    return ((term & doubling()) == 0) == Left;
  }

  /// Those of a column of U or V that count.
  __host__ __device__ int rows_of(const Item& item, bool is_u, std::int64_t col) const {
    return !is_u && v_is_triangle && col < item.n ? static_cast<int>(col) + 1 : item.n;
  }

  /// An element of a term's vector. The `Left` one bears the weight.
  template <bool Left>
  __host__ __device__ static T weighed(T element, Real<T> weight) {
    const T scaled = Left ? element * weight : element;
    return weight != 0 ? scaled : T(0);
  }

  /// The result at (`row`, `col`), in either triangle, from the `total` of the terms in the lower one.
  __host__ __device__ T result(int row, int col, T total) const {
    const T value = maybe_conj(total * (doubling() > 0 ? scale / 2 : scale));
    if (part == OuterPart::lower) return row >= col ? value : T(0);
    if (part == OuterPart::strictly_lower) return row > col ? value : T(0);
    return row == col ? T(real_part(value)) : ConjugateIf{row < col}(value);
  }

  /// The `total` of the terms in the lower triangle, less what is `subtracted`.
  __host__ __device__ T net(const Item& item, int row, int col, T total) const {
    const bool subtracts = item.subtracted != 0 && (part == OuterPart::hermitian || row == col);
    return subtracts ? total - item.sum(row, col) * item.subtracted : total;
  }

  /// Sets an element of the lower triangle, and its mirror image.
  __host__ __device__ void finish(const Item& item, int row, int col, T total) const {
    total = net(item, row, col, total);
    item.sum(row, col) = result(row, col, total);
    item.sum(col, row) = result(col, row, total);
  }

  [[nodiscard]] OuterSum slice(std::int64_t first, std::int64_t items) const {
    OuterSum some = *this;
    some.u = u.slice(first, items);
    some.v = v.slice(first, items);
    some.weights += first * u.cols();
    some.sum = sum.slice(first, items);
    if (subtracted != nullptr) some.subtracted += first;
    if (source_lds != nullptr) some.source_lds += first;
    return some;
  }
};

}  // namespace batchol::detail
