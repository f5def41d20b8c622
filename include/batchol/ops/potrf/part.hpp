// A factorization of only those items whose orders lie in a class.
#pragma once

#include <cstdint>

#include <batchol/ops/potrf/problem.hpp>

namespace batchol::detail {

/// The order that a part sees for an item of another part. It writes nothing of that item, not even its `info`.
inline constexpr int not_in_part = -2;

/// The orders of a mixed batch that one launch takes.
struct OrderClass {
  bool is_class = false;
  /// The orders as given. Negative ones count as huge, so the class without a `most` has all that are out of range.
  unsigned least = 0;
  unsigned most = ~0U;
  /// If not null, valid items of this order and above are left out. It is in device memory.
  const int* least_outlier = nullptr;
};

/// What the library's own kernels factor. A whole problem converts to one.
template <Scalar T>
struct PotrfPart : PotrfProblem<T> {
  using Item = typename PotrfProblem<T>::Item;

  constexpr PotrfPart(const PotrfProblem<T>& whole) : PotrfProblem<T>(whole) {}

  OrderClass orders;

  /// The usual call takes no branch, and reads only the start of the problem: in a launch of a few microseconds, each
  /// line of cold code or parameters shows.
  __host__ __device__ Item item(std::int64_t index) const {
    const Matrix<T> matrix = BatchAccess::uniform_item(this->l, index);
    Item item = {matrix, matrix, static_cast<int>(this->l.rows())};
    if (this->mixed || !this->in_place) [[unlikely]] {
      item = {this->a[index], this->l[index], order(index)};
    }
    return item;
  }

  __host__ __device__ int order(std::int64_t item) const {
    if (!this->mixed) return static_cast<int>(this->l.rows());
    if (orders.is_class) {
      const auto given = static_cast<unsigned>(this->l.orders()[item]);
      if (given < orders.least || given > orders.most) return not_in_part;
    }
    const int n = PotrfProblem<T>::order(item);
    return orders.least_outlier != nullptr && n >= *orders.least_outlier ? not_in_part : n;
  }

  __host__ __device__ void report(std::int64_t item, int n, int status) const {
    if (n != not_in_part) PotrfProblem<T>::report(item, n, status);
  }

  [[nodiscard]] PotrfPart slice(std::int64_t first, std::int64_t items) const {
    PotrfPart part = *this;
    static_cast<PotrfProblem<T>&>(part) = PotrfProblem<T>::slice(first, items);
    return part;
  }
};

}  // namespace batchol::detail
