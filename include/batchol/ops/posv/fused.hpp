// What posv's fused kernels are given.
#pragma once

#include <cstdint>

#include <batchol/ops/posv/spec.hpp>
#include <batchol/select/kernel.hpp>

namespace batchol::detail {

/// A `PosvProblem` with a matrix for each item of right-hand sides, without what only the host needs.
template <Scalar T>
struct FusedProblem {
  explicit FusedProblem(const PosvProblem<T>& whole)
      : a(whole.factor.l),
        b(whole.solve.b),
        info(whole.factor.info),
        stream(whole.factor.stream),
        conjugate(whole.solve.conjugate),
        mixed(whole.factor.mixed) {}

  static Verdict accepts(const PosvProblem<T>& whole) {
    return whole.factor.count() == whole.solve.count() ? Verdict::yes()
                                                       : Verdict::no("it cannot share a factor among items");
  }

  __host__ __device__ constexpr std::int64_t count() const { return a.count(); }

  struct Item {
    Matrix<T> a, b;
    /// -1 if the order, or either `ld`, is out of range.
    int n;
  };

  /// As in `PotrfProblem`, the usual call takes no branch.
  __host__ __device__ Item item(std::int64_t index) const {
    Item item = {BatchAccess::uniform_item(a, index), BatchAccess::uniform_item(b, index), static_cast<int>(a.rows())};
    if (mixed) [[unlikely]] {
      const int n = a.order(index);
      item = {a[index], b[index], b.holds(index, n, b.cols()) ? n : -1};
    }
    return item;
  }

  [[nodiscard]] FusedProblem slice(std::int64_t first, std::int64_t items) const {
    FusedProblem part = *this;
    part.a = a.slice(first, items);
    part.b = b.slice(first, items);
    part.info += first;
    return part;
  }

  Batch<T> a, b;
  int* info;
  cudaStream_t stream;
  bool conjugate, mixed;
};

}  // namespace batchol::detail
