// The library's call for each Python function. Operands and options are numbered as `_operations.py` lists them.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include "call.cuh"
#include "marks.cuh"
#include "unused.cuh"

/// Calls `name` with its arguments and `options`, if the caller has lent the scratch that this takes.
#define BATCHOL_RUN(name, ...)                                                             \
  if (call.lend(options.scratch, batchol::name##_workspace_size<P>(__VA_ARGS__, options))) \
  batchol::name<P>(__VA_ARGS__, options)

namespace batchol::python {

template <Policy P, Scalar T>
void cholesky(Call<T>& call) {
  PotrfOptions options = call.options();
  options.zero_other = true;
  BATCHOL_RUN(potrf, call.matrices(0), call.matrices(1), call.info());
}

template <Policy P, Scalar T>
void cholesky_jitter(Call<T>& call) {
  JitterOptions options = call.options();
  options.zero_other = true;
  options.first_shift = call.template optional<double>(1);
  options.growth = call.template option<double>(2);
  options.tries = call.template option<int>(3);
  options.scale = static_cast<ShiftScale>(call.template option<int>(4));
  BATCHOL_RUN(potrf_jitter, call.matrices(0), call.matrices(1), call.info(), call.reals(2));
}

template <Policy P, Scalar T>
void cholesky_solve(Call<T>& call) {
  Options options = call.options();
  BATCHOL_RUN(potrs, call.matrices(0), call.matrices(call.last()));
}

template <Policy P, Scalar T>
void solve(Call<T>& call) {
  Options options = call.options();
  BATCHOL_RUN(posv, call.matrices(2), call.matrices(3), call.info());
}

template <Policy P, Scalar T>
void solve_triangular(Call<T>& call) {
  TrsmOptions options = call.options();
  options.side = call.template option<bool>(1) ? Side::left : Side::right;
  options.adjoint = call.template option<bool>(2);
  options.unit_diagonal = call.template option<bool>(3);
  BATCHOL_RUN(trsm, call.matrices(0), call.matrices(2));
}

template <Policy P, Scalar T>
void cholesky_inverse(Call<T>& call) {
  PotriOptions options = call.options();
  options.both_triangles = true;
  BATCHOL_RUN(potri, call.matrices(1), call.info());
}

template <Policy P, Scalar T>
void inv(Call<T>& call) {
  PoinvOptions options = call.options();
  options.both_triangles = true;
  BATCHOL_RUN(poinv, call.matrices(0), call.matrices(1), call.info());
}

template <Policy P, Scalar T>
void triangular_inverse(Call<T>& call) {
  TrtriOptions options = call.options();
  BATCHOL_RUN(trtri, call.matrices(1), call.info());
}

template <Policy P, Scalar T>
void logdet(Call<T>& call) {
  Options options = call.options();
  BATCHOL_RUN(logdet, call.matrices(0), call.reals(1));
}

template <Policy P, Scalar T>
void mahalanobis(Call<T>& call) {
  Options options = call.options();
  BATCHOL_RUN(mahalanobis, call.matrices(0), call.matrices(1), call.reals(2));
}

/// Python has the points as rows.
template <Policy P, Scalar T>
void gaussian_logpdf(Call<T>& call) {
  GaussianOptions options = call.options();
  options.factored = call.template option<bool>(1);
  BATCHOL_RUN(gaussian_logpdf, call.matrices(0), call.matrices(1).transposed(), call.reals(2), call.info());
}

template <Policy P, Scalar T>
void gaussian_logpdf_backward(Call<T>& call) {
  GaussianOptions options = call.options();
  options.factored = call.template option<bool>(1);
  BATCHOL_RUN(gaussian_logpdf_backward, call.matrices(0), call.matrices(1).transposed(), call.reals(2),
              call.matrices(3), call.matrices(4).transposed());
}

template <Policy P, Scalar T>
void outer_products(Call<T>& call) {
  Options options = call.options();
  const detail::OuterSum<T> problem = {.u = call.matrices(0),
                                       .v = call.matrices(1),
                                       .weights = call.reals(2),
                                       .sum = detail::lower_view(call.matrices(3), options.uplo),
                                       .scale = call.template option<Real<T>>(1),
                                       .part = static_cast<detail::OuterPart>(call.template option<int>(2)),
                                       .stream = options.stream,
                                       .maybe_conj = {options.uplo == Uplo::upper},
                                       .v_is_triangle = call.template option<bool>(3)};
  if constexpr (std::same_as<P, Host>) {
    detail::sum_outer_products_on_host(problem);
  } else if (problem.sum.rows() > 0) {
    const detail::OuterSumPlan<T> plan(problem);
    if (!call.lend(options.scratch, plan.scratch_bytes())) return;
    plan.launch("batchol::python/outer_products",
                {static_cast<std::byte*>(options.scratch.data()), plan.scratch_bytes()});
  }
}

template <Policy P, Scalar T>
void cholesky_residual(Call<T>& call) {
  Options options = call.options();
  BATCHOL_RUN(potrf_residual, call.matrices(0), call.matrices(1), call.reals(2));
}

template <Policy P, Scalar T>
void cholesky_update(Call<T>& call) {
  UpdateOptions options = call.options();
  options.downdate = call.template option<bool>(1);
  BATCHOL_RUN(potrf_update, call.matrices(2), call.matrices(1), call.info());
}

template <Policy P, Scalar T>
void pivoted_cholesky(Call<T>& call) {
  PstrfOptions options = call.options();
  options.tolerance = call.template optional<double>(1);
  options.max_rank = call.template optional<std::int64_t>(2);
  BATCHOL_RUN(pstrf, call.matrices(1), call.integers(2), call.integers(3));
  const Mark triangle = options.uplo == Uplo::upper ? Mark::upper : Mark::lower;
  if (call.lacking() == 0) mark_result<P>(call, 1, triangle, Failure::negative);
}

template <Policy P, Scalar T>
void cholesky_backward(Call<T>& call) {
  Options options = call.options();
  BATCHOL_RUN(potrf_backward, call.matrices(0), call.matrices(1), call.matrices(2));
  if (call.lacking() == 0) clear_unused<P>(Gradients<T>{call.matrices(1), call.matrices(2), options.uplo}, options);
}

template <Policy P, Scalar T>
void least_squares(Call<T>& call) {
  LeastSquaresOptions options = call.options();
  options.ridge = call.template option<double>(1);
  BATCHOL_RUN(least_squares, call.matrices(0), call.matrices(1), call.matrices(2), call.info());
}

/// The diagonal blocks of a system.
template <Scalar T>
std::int64_t blocks_of(const Call<T>& call) {
  return call.operand(0).extents[0] / call.count();
}

template <Policy P, Scalar T>
void block_tridiagonal_cholesky(Call<T>& call) {
  Options options = call.options();
  BATCHOL_RUN(block_tridiagonal_potrf, call.matrices(2), call.matrices(3), blocks_of(call), call.info());
}

template <Policy P, Scalar T>
void block_tridiagonal_cholesky_solve(Call<T>& call) {
  Options options = call.options();
  BATCHOL_RUN(block_tridiagonal_potrs, call.matrices(0), call.matrices(1), call.matrices(3), blocks_of(call));
}

template <Policy P, Scalar T>
void block_tridiagonal_solve(Call<T>& call) {
  Options options = call.options();
  BATCHOL_RUN(block_tridiagonal_posv, call.matrices(4), call.matrices(5), call.matrices(3), blocks_of(call),
              call.info());
}

template <Policy P, Scalar T>
void block_tridiagonal_logdet(Call<T>& call) {
  Options options = call.options();
  BATCHOL_RUN(block_tridiagonal_logdet, call.matrices(3), call.matrices(4), blocks_of(call), call.reals(2),
              call.info());
}

template <Policy P, Scalar T>
void block_tridiagonal_inverse(Call<T>& call) {
  PotriOptions options = call.options();
  options.both_triangles = true;
  BATCHOL_RUN(block_tridiagonal_inverse, call.matrices(2), call.matrices(3), blocks_of(call), call.info());
}

/// Each item is an array of `info`, and gets the words of a `Summary`.
template <Policy P, Scalar T>
void summarize(Call<T>& call) {
  static_assert(sizeof(Summary) == 6 * sizeof(int));
  const std::int64_t length = call.operand(1).extents[1];
  for (std::int64_t item = 0; item < call.count(); ++item) {
    Options options = call.options();
    BATCHOL_RUN(summarize, call.integers(1) + item * length, length,
                reinterpret_cast<Summary*>(call.integers(2)) + item);
    // Python can see the padding at its end.
    int* const padding = call.integers(2) + 6 * item + 5;
    if constexpr (std::same_as<P, Host>) {
      *padding = 0;
    } else if (const cudaError_t status = cudaMemsetAsync(padding, 0, sizeof(int), options.stream)) {
      throw std::runtime_error(cudaGetErrorString(status));
    }
  }
}

#ifdef BATCHOL_REDUCE
/// The two expressions of the caller, and the functions that they may use without a namespace.
namespace expressions {

using cuda::std::abs;
using cuda::std::imag;
using cuda::std::max;
using cuda::std::min;
using cuda::std::norm;
using cuda::std::real;

template <RealScalar R>
struct Reduce {
  __host__ __device__ R operator()(R a, R b) const { return BATCHOL_REDUCE; }
};

template <Scalar T>
struct Transform {
  __host__ __device__ Real<T> operator()(T x, Position position) const {
    [[maybe_unused]] const std::int64_t row = position.row;
    [[maybe_unused]] const std::int64_t col = position.col;
    return BATCHOL_TRANSFORM;
  }
};

}  // namespace expressions

template <Policy P, Scalar T>
void transform_reduce(Call<T>& call) {
  ReduceOptions options = call.options();
  options.elements = static_cast<Elements>(call.template option<int>(1));
  BATCHOL_RUN(transform_reduce, call.matrices(0), call.reals(1), call.template option<Real<T>>(2),
              expressions::Reduce<Real<T>>(), expressions::Transform<T>());
}
#endif

}  // namespace batchol::python
