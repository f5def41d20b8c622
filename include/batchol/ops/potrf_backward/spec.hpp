// potrf_backward's declaration.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <batchol/base/callable.hpp>
#include <batchol/base/either_side.hpp>
#include <batchol/checks/checks.hpp>
#include <batchol/core/options.hpp>
#include <batchol/select/families.hpp>
#include <batchol/select/keys.hpp>
#include <batchol/select/operation.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

namespace detail {

/// L and its gradient are the lower triangles of the items of `l` and `l_bar`. All of `a_bar` is written.
///
/// For the upper triangle all three are transposed. That conjugates them, and the map from the first two to the third
/// commutes with that.
template <Scalar T>
struct BackwardProblem {
  Batch<const T> l, l_bar;
  Batch<T> a_bar;
  cudaStream_t stream;
  std::size_t scratch_budget = 0;

  __host__ __device__ constexpr std::int64_t count() const { return l.count(); }

  /// 0 if the order or an `ld` is out of range.
  __host__ __device__ int order(std::int64_t item) const {
    const int n = l.order(item);
    return n > 0 && l_bar.holds(item, n, n) && a_bar.holds(item, n, n) ? n : 0;
  }

  [[nodiscard]] BackwardProblem slice(std::int64_t first, std::int64_t items) const {
    return {l.slice(first, items), l_bar.slice(first, items), a_bar.slice(first, items), stream, scratch_budget};
  }
};

/// Sets an element of a Hermitian matrix, and its mirror image.
BATCHOL_DETAIL_EITHER_SIDE
template <Callable<int, int> Whole, Scalar T>
__host__ __device__ void set_hermitian(const Whole& matrix, int row, int col, T value) {
  matrix(row, col) = row == col ? T(real_part(value)) : value;
  if (row != col) matrix(col, row) = conjugate(value);
}

}  // namespace detail

/// The gradient of the factorization, as the first argument of `BATCHOL_INSTANTIATE` and `candidates`.
struct PotrfBackward {
  static constexpr std::string_view name = "potrf_backward";

  template <Scalar T>
  using Problem = detail::BackwardProblem<T>;

  static constexpr std::array keys = {detail::order_key(3), detail::batch_key};
  static constexpr std::array last_resort = {Thread::name, Cta::name, Composed::name};

  template <Scalar T>
  static detail::Request<PotrfBackward, T> check(detail::Input<T> l, detail::Input<T> l_bar, Batch<T> a_bar,
                                                 const Options& options) {
    constexpr detail::Checks check(name);
    const auto like_l = [&](std::string_view other_name, const auto& other) {
      check.solvable("l", l, other_name, other);
      check.square(other_name, other);
      check.extent(other_name, other.count(), "items", l.count(), "as l has");
    };
    like_l("l_bar", l_bar);
    like_l("a_bar", a_bar);
    check.writable("a_bar", a_bar);
    return {{detail::lower_view(l, options.uplo), detail::lower_view(l_bar, options.uplo),
             detail::lower_view(a_bar, options.uplo), options.stream},
            {{{"l", l}, {"l_bar", l_bar}, {"a_bar", a_bar}}}};
  }

  template <Scalar T>
  static constexpr detail::Cell cell(const Problem<T>& problem) {
    return {problem.l.rows(), problem.count()};
  }

  template <Scalar T>
  static constexpr bool is_empty(const Problem<T>& problem) {
    return problem.l.rows() == 0 || problem.count() == 0;
  }

  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& /*problem*/) {
    return 0;
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
