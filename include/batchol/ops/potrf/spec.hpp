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

namespace detail {

/// The leading dimensions of right-hand sides that a later step will solve, if each item has its own.
struct RhsLds {
  const int* lds = nullptr;
  /// What each must reach: this many, or if it is -1 the item's order.
  std::int64_t least = -1;
};

/// The values of the key `uplo`, in the order of `Potrf::triangles`.
enum PotrfForm : std::int64_t { lower_form, upper_form, interleaved_form, mixed_form };

/// The items of a mixed batch that one step of `Composed` takes.
struct OrderClass {
  /// The order that a step sees for an item of another. It writes nothing of that item, not even its `info`.
  static constexpr int elsewhere = -2;

  /// The orders as given. Negative ones count as huge, so the class without a `most` has all that are out of range.
  unsigned least = 0;
  unsigned most = ~0U;
  /// If not null, valid items of this order and above are left out. It is in device memory.
  const int* least_outlier = nullptr;
};

}  // namespace detail

/// A checked call of `potrf`: factor the lower triangle of each item of `a`, into the lower triangle of `l`. Item b has
/// the order `order(b)`; if that is -1, so is its `info`, and nothing else of it is written.
///
/// A call for the upper triangle arrives as the transposed views. Such a view holds conj(A), whose lower factor is the
/// transpose of A's upper one, so nothing needs conjugating.
template <Scalar T>
struct PotrfProblem {
  Batch<T> l;
  int* info;
  /// Whether `a` and `l` are the same view. If not, they share no memory, and may differ in layout.
  bool in_place = true;
  /// Whether `l` is to be cleared above its diagonal. Never in place.
  bool zero_other = false;
  /// Whether any order may differ from `l.rows()`.
  bool mixed = false;
  /// The call names its choice, so an item's bits must depend on that item alone.
  bool pinned = false;
  /// The call is a step of `Composed`. Only the library's own kernels are given one.
  bool is_step = false;
  Batch<const T> a = l;
  cudaStream_t stream = nullptr;
  detail::RhsLds rhs = {};
  /// The items of a step.
  detail::OrderClass own = {};
  /// The scratch that a kernel should keep within, if it can.
  std::size_t scratch_budget = 0;

  __host__ __device__ constexpr std::int64_t count() const { return l.count(); }

  struct Item {
    Matrix<const T> a;
    Matrix<T> l;
    int n;
  };

  /// `a[index]`, `l[index]` and `order(index)`. The usual call takes no branch, and reads only the start of the
  /// problem: in a launch of a few microseconds, each line of cold code or parameters shows.
  __host__ __device__ Item item(std::int64_t index) const {
    const Matrix<T> matrix = detail::BatchAccess::uniform_item(l, index);
    Item item = {matrix, matrix, static_cast<int>(l.rows())};
    if (mixed || !in_place) [[unlikely]] {
      item = {a[index], l[index], order(index)};
    }
    return item;
  }

  __host__ __device__ int order(std::int64_t item) const {
    if (!mixed) return static_cast<int>(l.rows());
    if (is_step) {
      const auto given = static_cast<unsigned>(l.orders()[item]);
      if (given < own.least || given > own.most) return detail::OrderClass::elsewhere;
    }
    const int n = l.order(item);
    const bool rhs_fit = rhs.lds == nullptr || rhs.lds[item] >= (rhs.least < 0 ? n : rhs.least);
    if (!a.holds(item, n, n) || !rhs_fit) return -1;
    return own.least_outlier != nullptr && n >= *own.least_outlier ? detail::OrderClass::elsewhere : n;
  }

  /// Sets the `info` of an item of order `n`, whose factorization gave `status`.
  __host__ __device__ void report(std::int64_t item, int n, int status) const {
    if (n != detail::OrderClass::elsewhere) info[item] = n < 0 ? -1 : status;
  }

  /// The same call for `items` items, from `first` on.
  [[nodiscard]] PotrfProblem slice(std::int64_t first, std::int64_t items) const {
    PotrfProblem part = *this;
    part.a = a.slice(first, items);
    part.l = l.slice(first, items);
    part.info += first;
    if (rhs.lds != nullptr) part.rhs.lds += first;
    return part;
  }
};

/// The Cholesky factorization, as the first argument of `Kernel`, `label` and `candidates`.
struct Potrf {
  static constexpr std::string_view name = "potrf";

  template <Scalar T>
  using Problem = PotrfProblem<T>;

  /// `uplo` is the triangle as it lies in column-major memory, unless the items are interleaved or have orders. No
  /// table has rows for the last, so they go to the last resort. `n` weighs 3 because the work grows as its cube.
  static constexpr std::array<std::string_view, 4> triangles = {"lower", "upper", "interleaved", "mixed"};
  static constexpr std::array keys = {detail::Key{.name = "uplo", .words = triangles, .usual = 2},
                                      detail::Key{.name = "n", .weight = 3}, detail::Key{.name = "batch"}};
  static constexpr std::array last_resort = {Composed::name, Blocked<>::name, Vendor::name};

  template <Scalar T>
  static constexpr detail::Cell cell(const Problem<T>& problem) {
    detail::PotrfForm form = problem.l.layout() == Layout::col_major ? detail::lower_form : detail::upper_form;
    if (problem.l.orders() != nullptr && !problem.is_step) form = detail::mixed_form;
    if (problem.l.step() != 1 || problem.a.step() != 1) form = detail::interleaved_form;
    return {form, problem.l.rows(), problem.count()};
  }

  template <Scalar T>
  static constexpr bool is_empty(const Problem<T>& problem) {
    return problem.l.rows() == 0 || problem.count() == 0;
  }

  /// Scratch that holds one item for any kernel: a copy of it, and as much again to work in.
  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& problem) {
    return 2 * sizeof(T) * static_cast<std::size_t>(problem.a.rows() * problem.a.rows());
  }
};

}  // namespace batchol
