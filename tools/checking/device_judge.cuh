// Checks results on the device, in about the time that reading them takes.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include <cub/block/block_reduce.cuh>

#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/extended.cuh>
#include <batchol/tile/warp.cuh>

#include "common/device_array.hpp"
#include "ops/recipe.cuh"

namespace batchol::tools {

inline constexpr int check_threads = 64;

/// The scalar of that kind in double precision.
template <Scalar T>
using Wide = detail::InDouble<T>;

__device__ inline double random_sign(unsigned i) { return (i * i * 0x9E3779B1U >> 31) != 0 ? 1.0 : -1.0; }

template <Scalar T>
__device__ double squared(T z) {
  return detail::real_part(z * detail::conjugate(z));
}

/// A term, or its adjoint.
template <Scalar T>
struct DeviceTerm : Term<T> {
  Uplo uplo;
  bool adjoint = false;

  __device__ Wide<T> operator()(std::int64_t item, int row, int col) const {
    return adjoint ? detail::conjugate(element(item, col, row)) : element(item, row, col);
  }

 private:
  __device__ Wide<T> element(std::int64_t item, int row, int col) const {
    if (this->form == Form::identity) return row == col ? 1 : 0;
    if (this->form == Form::lower && row < col) return 0;
    const Matrix<const T> matrix = this->stored[this->stored.count() == 1 ? 0 : item];
    const bool as_stored = this->form == Form::whole || (uplo == Uplo::lower ? row >= col : row < col);
    return as_stored ? Wide<T>(matrix(row, col)) : detail::conjugate(Wide<T>(matrix(col, row)));
  }
};

/// A row of a matrix times a vector, and the row's squared length.
struct RowProduct {
  double real, imag, squares;
};

/// The items that are checked: every `step`th, back from the `last`.
struct Sample {
  std::int64_t count, last, step, rows;
};

inline constexpr int product_columns = 64;

/// Adds each item's product with its `vector`, or else with random signs, to `products`. A thread takes part of a row,
/// in twice the precision, so that its own rounding is not taken for an error.
template <Scalar T>
__global__ void multiply_rows(DeviceTerm<T> matrix, Sample sample, const RowProduct* vector, RowProduct* products) {
  const std::int64_t cols = matrix.stored.cols();
  detail::for_each_in_grid(sample.count * sample.rows * detail::ceil_div(cols, product_columns),
                           [&](std::int64_t part) {
                             const std::int64_t place = part % (sample.count * sample.rows);
                             const std::int64_t item = sample.last - place / sample.rows * sample.step;
                             const auto row = static_cast<int>(place % sample.rows);
                             const auto first = static_cast<int>(part / (sample.count * sample.rows) * product_columns);
                             detail::Extended<T> sum;
                             double squares = 0;
                             for (int col = first; col < first + product_columns && col < cols; ++col) {
                               Wide<T> factor = vector != nullptr ? vector[place - row + col].real : random_sign(col);
                               if constexpr (ComplexScalar<T>)
                                 factor.imag(vector != nullptr ? vector[place - row + col].imag : 0);
                               const Wide<T> element = matrix(item, row, col);
                               sum = multiply_add(detail::Extended<T>(element), detail::Extended<T>(factor), sum);
                               squares += squared(element);
                             }
                             atomicAdd(&products[place].real, cuda::std::real(sum.leading()));
                             if constexpr (ComplexScalar<T>) atomicAdd(&products[place].imag, sum.leading().imag());
                             atomicAdd(&products[place].squares, squares);
                           });
}

/// For a vector s of random signs: X s, M (X s) and B s. Then |(M X - B) s| estimates the Frobenius norm of M X - B.
struct Products {
  RowProduct *x, *m, *b;
};

/// Counts the items for which that estimate exceeds `bound` times |B|_F, or else times |M|_F |X|_F.
template <int Threads>
__global__ void __launch_bounds__(Threads)
    count_wrong(Products products, Sample sample, double bound, bool relative_to_b, unsigned* wrong) {
  using Reduce = cub::BlockReduce<double, Threads>;
  __shared__ typename Reduce::TempStorage storage;
  for (std::int64_t first = blockIdx.x * sample.rows; first < sample.count * sample.rows;
       first += gridDim.x * sample.rows) {
    const auto total = [&](auto term) {
      double sum = 0;
      for (std::int64_t row = threadIdx.x; row < sample.rows; row += Threads) sum += term(first + row);
      __syncthreads();
      return Reduce(storage).Sum(sum);
    };
    const auto squares = [&](const RowProduct* rows) { return total([&](std::int64_t k) { return rows[k].squares; }); };
    const double allowed =
        bound * bound * (relative_to_b ? squares(products.b) : squares(products.m) * squares(products.x));
    const double residual = total([&](std::int64_t k) {
      return squared(products.m[k].real - products.b[k].real) + squared(products.m[k].imag - products.b[k].imag);
    });
    if (threadIdx.x == 0 && !(residual <= allowed && detail::is_finite(allowed))) atomicAdd(wrong, 1U);
  }
}

/// Answers a recipe's questions for all items, or for about `sample` of them, evenly spread and ending in the last. The
/// bounds leave room for the check's own rounding, and none for a wrong element or for TF32.
template <Scalar T>
class DeviceJudge {
 public:
  Uplo uplo = Uplo::lower;
  std::int64_t sample = 1;

  /// The timed matrices need no shift.
  bool factors(Batch<const T> a, Batch<const T> l, const double* /*shifts*/ = nullptr) {
    const Term<T> factor = {l, Form::lower};
    return agree({factor, uplo}, {factor, uplo, true}, {{a, Form::hermitian}, uplo}, 30 + 2 * std::sqrt(a.rows()),
                 true);
  }

  bool solves(Term<T> m, Term<T> x, Term<T> b) {
    return agree({m, uplo}, {x, uplo}, {b, uplo}, 10 + std::sqrt(x.stored.cols()), false);
  }

  bool inverts(Term<T> m, Term<T> x) { return solves(m, x, {x.stored, Form::identity}); }

 private:
  bool agree(DeviceTerm<T> m, DeviceTerm<T> x, DeviceTerm<T> b, double roundoffs, bool relative_to_b) {
    const std::int64_t step = std::max<std::int64_t>(x.stored.count() / sample, 1) | 1;
    const Sample items = {detail::ceil_div(x.stored.count(), step), x.stored.count() - 1, step, x.stored.rows()};
    const std::int64_t rows = items.count * items.rows;
    work_.reserve(3 * rows);
    check_cuda(cudaMemsetAsync(work_.get(), 0, 3 * rows * sizeof(RowProduct)), "clearing sums");
    check_cuda(cudaMemsetAsync(wrong_.get(), 0, sizeof(unsigned)), "clearing a counter");
    const Products products = {work_.get(), work_.get() + rows, work_.get() + 2 * rows};
    const auto multiply = [&](const DeviceTerm<T>& matrix, const RowProduct* vector, RowProduct* out) {
      const std::int64_t parts = rows * detail::ceil_div(matrix.stored.cols(), product_columns);
      launch<multiply_rows<T>>("check", detail::grid_for(parts, nullptr), matrix, items, vector, out);
    };
    multiply(x, nullptr, products.x);
    multiply(m, products.x, products.m);
    multiply(b, nullptr, products.b);
    launch<count_wrong<check_threads>>(
        "check", {.blocks = std::min<std::int64_t>(items.count, 4096), .threads = check_threads}, products, items,
        roundoffs * std::numeric_limits<Real<T>>::epsilon() / 2, relative_to_b, wrong_.get());
    return wrong_.download()[0] == 0;
  }

  DeviceArray<RowProduct> work_;
  DeviceArray<unsigned> wrong_{1};
};

}  // namespace batchol::tools
