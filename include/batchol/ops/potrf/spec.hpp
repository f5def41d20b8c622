// potrf as its kernels and selection see it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <cuda_runtime_api.h>

#include <batchol/core/batch.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/select/families.hpp>
#include <batchol/select/keys.hpp>

namespace batchol {

/// A checked call of `potrf`: factor the lower triangle of each item of `a`, in place.
///
/// A call for the upper triangle arrives as the transposed view. That view holds conj(A), whose lower factor is the
/// transpose of A's upper one, so nothing needs conjugating.
template <Scalar T>
struct PotrfProblem {
  Batch<T> a;
  int* info;
  cudaStream_t stream;
  /// The scratch that a kernel should keep within, if it can.
  std::size_t scratch_budget = 0;
};

/// The Cholesky factorization, as the first argument of `Kernel`, `label` and `candidates`.
struct Potrf {
  static constexpr std::string_view name = "potrf";

  template <Scalar T>
  using Problem = PotrfProblem<T>;

  /// `uplo` is the triangle as it lies in column-major memory. `n` weighs 3 because the work grows as its cube.
  static constexpr std::array<std::string_view, 2> triangles = {"lower", "upper"};
  static constexpr std::array keys = {detail::Key{.name = "uplo", .words = triangles},
                                      detail::Key{.name = "n", .weight = 3}, detail::Key{.name = "batch"}};
  static constexpr std::array last_resort = {Blocked<>::name, Vendor::name};

  template <Scalar T>
  static constexpr detail::Cell cell(const Problem<T>& problem) {
    return {problem.a.layout() == Layout::col_major ? 0 : 1, problem.a.rows(), problem.a.count()};
  }

  template <Scalar T>
  static constexpr bool is_empty(const Problem<T>& problem) {
    return problem.a.rows() == 0 || problem.a.count() == 0;
  }

  /// Scratch that holds one item for any kernel: a copy of it, and as much again to work in.
  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& problem) {
    return 2 * sizeof(T) * static_cast<std::size_t>(problem.a.rows() * problem.a.rows());
  }
};

}  // namespace batchol
