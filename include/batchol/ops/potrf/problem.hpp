// What potrf asks of a kernel.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda_runtime_api.h>

#include <batchol/core/batch.hpp>
#include <batchol/core/scalar.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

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
  Batch<const T> a = l;
  cudaStream_t stream = nullptr;
  /// The scratch that a kernel should keep within, if it can.
  std::size_t scratch_budget = 0;

  __host__ __device__ constexpr std::int64_t count() const { return l.count(); }

  struct Item {
    Matrix<const T> a;
    Matrix<T> l;
    int n;
  };

  /// `a[index]`, `l[index]` and `order(index)`.
  __host__ __device__ Item item(std::int64_t index) const { return {a[index], l[index], order(index)}; }

  __host__ __device__ int order(std::int64_t item) const {
    if (!mixed) return static_cast<int>(l.rows());
    const int n = l.order(item);
    return a.holds(item, n, n) ? n : -1;
  }

  /// Sets the `info` of an item of order `n`, whose factorization gave `status`.
  __host__ __device__ void report(std::int64_t item, int n, int status) const { info[item] = n < 0 ? -1 : status; }

  /// The same call for `items` items, from `first` on.
  [[nodiscard]] PotrfProblem slice(std::int64_t first, std::int64_t items) const {
    PotrfProblem part = *this;
    part.a = a.slice(first, items);
    part.l = l.slice(first, items);
    part.info += first;
    return part;
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
