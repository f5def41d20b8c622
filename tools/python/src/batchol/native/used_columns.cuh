// What the gradient of a solve needs besides the library's calls: which right-hand sides the loss uses.
#pragma once

#include <concepts>
#include <cstdint>

#include "call.cuh"

namespace batchol::python {

/// A column of `gradient` is used unless it is zero. The others stay zero through the solve, even with a failed factor.
template <Scalar T>
struct UsedColumns {
  Batch<T> gradient;
  /// 1 or 0 for each column.
  Real<T>* weights;

  __host__ __device__ std::int64_t count() const { return gradient.count() * gradient.cols(); }

  /// Before the solve it sets a column's weight, and after it clears the column if that is 0.
  __host__ __device__ void visit(std::int64_t index, bool solved) const {
    const Matrix<T> item = gradient[index / gradient.cols()];
    const std::int64_t col = index % gradient.cols();
    std::int64_t row = 0;
    if (solved) {
      for (; weights[index] == 0 && row < gradient.rows(); ++row) item(row, col) = T{};
      return;
    }
    while (row < gradient.rows() && item(row, col) == T{}) ++row;
    weights[index] = row < gradient.rows() ? 1 : 0;
  }
};

template <Scalar T>
__global__ void visit_columns(UsedColumns<T> columns, bool solved) {
  detail::for_each_in_grid(columns.count(), [&](std::int64_t index) { columns.visit(index, solved); });
}

template <Policy P, Scalar T>
void visit_all(const UsedColumns<T>& columns, bool solved, cudaStream_t stream) {
  if constexpr (std::same_as<P, Host>) {
    for (std::int64_t index = 0; index < columns.count(); ++index) columns.visit(index, solved);
  } else if (columns.count() > 0) {
    launch<visit_columns<T>>("batchol::python/used_columns", detail::grid_for(columns.count(), stream), columns,
                             solved);
  }
}

}  // namespace batchol::python
