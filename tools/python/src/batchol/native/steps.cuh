// Calls that only Python needs. Each has the form of the library's own: arguments, then options, and a companion that
// sizes its scratch.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "call.cuh"
#include "used_columns.cuh"

namespace batchol::python {

template <Policy P, Scalar T>
std::size_t outer_products_workspace_size(const detail::OuterSum<T>& sum, const Options& /*options*/) {
  if constexpr (std::same_as<P, Host>) {
    return 0;
  } else {
    return sum.sum.rows() > 0 ? detail::OuterSumPlan<T>(sum).scratch_bytes() : 0;
  }
}

template <Policy P, Scalar T>
void outer_products(detail::OuterSum<T> sum, const Options& options) {
  sum.sum = detail::lower_view(sum.sum, options.uplo);
  sum.maybe_conj = {options.uplo == Uplo::upper};
  sum.stream = options.stream;
  if constexpr (std::same_as<P, Host>) {
    detail::sum_outer_products_on_host(sum);
  } else if (sum.sum.rows() > 0) {
    const detail::OuterSumPlan<T> plan(sum);
    plan.launch("batchol::python/outer_products",
                {static_cast<std::byte*>(options.scratch.data()), plan.scratch_bytes()});
  }
}

template <Policy P, Scalar T>
std::size_t factor_and_solve_workspace_size(Batch<T> a, Batch<T> l, Batch<T> b, int* info,
                                            const PotrfOptions& options) {
  return std::max(potrf_workspace_size<P>(a, l, info, options), potrs_workspace_size<P>(l, b, detail::common(options)));
}

/// `posv` would need a copy of A. Here the factor goes to `l`, where the derivatives find it.
template <Policy P, Scalar T>
void factor_and_solve(Batch<T> a, Batch<T> l, Batch<T> b, int* info, const PotrfOptions& options) {
  potrf<P>(a, l, info, options);
  potrs<P>(l, b, detail::common(options));
}

/// A's gradient in a solve, from B's.
template <Scalar T>
detail::OuterSum<T> matrix_gradient(Batch<T> x, Batch<T> a_bar, Batch<T> b_bar, const Real<T>* weights) {
  return {b_bar, x, weights, a_bar, -1, detail::OuterPart::hermitian_part, nullptr};
}

/// The scratch has a weight for each column, and then what the solve and the sum take in turn.
template <Policy P, Scalar T>
std::size_t potrs_backward_workspace_size(Batch<T> l, Batch<T> x, Batch<T> a_bar, Batch<T> b_bar,
                                          const Options& options) {
  return sizeof(Real<T>) * b_bar.count() * b_bar.cols() +
         std::max(potrs_workspace_size<P>(l, b_bar, options),
                  outer_products_workspace_size<P>(matrix_gradient(x, a_bar, b_bar, nullptr), options));
}

/// The gradients of A and B, where X is the solution. `b_bar` starts as that of X.
template <Policy P, Scalar T>
void potrs_backward(Batch<T> l, Batch<T> x, Batch<T> a_bar, Batch<T> b_bar, Options options) {
  const UsedColumns<T> columns = {b_bar, static_cast<Real<T>*>(options.scratch.data())};
  options.scratch =
      Scratch(columns.weights + columns.count(), *options.scratch.bytes() - sizeof(Real<T>) * columns.count());
  visit_all<P>(columns, false, options.stream);
  potrs<P>(l, b_bar, options);
  visit_all<P>(columns, true, options.stream);
  options.uplo = Uplo::lower;
  outer_products<P>(matrix_gradient(x, a_bar, b_bar, columns.weights), options);
}

template <Policy P>
std::size_t summarize_each_workspace_size(const int* info, std::int64_t /*count*/, std::int64_t length, int* words,
                                          const Options& options) {
  return summarize_workspace_size<P>(info, length, reinterpret_cast<Summary*>(words), options);
}

/// Each of `count` arrays of `info` gets the `words` of a `Summary`.
template <Policy P>
void summarize_each(const int* info, std::int64_t count, std::int64_t length, int* words, const Options& options) {
  static_assert(sizeof(Summary) == 6 * sizeof(int));
  for (std::int64_t item = 0; item < count; ++item) {
    summarize<P>(info + item * length, length, reinterpret_cast<Summary*>(words) + item, options);
    // Python can see the padding at its end.
    int* const padding = words + 6 * item + 5;
    if constexpr (std::same_as<P, Host>) {
      *padding = 0;
    } else {
      detail::clear_async(padding, sizeof(int), options.stream);
    }
  }
}

}  // namespace batchol::python
