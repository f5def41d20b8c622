// transform_reduce as a reduction.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <batchol/core/batch.hpp>
#include <batchol/core/either_side.hpp>
#include <batchol/core/options.hpp>
#include <batchol/core/pointer.hpp>
#include <batchol/core/triangle_order.hpp>
#include <batchol/ops/reduce/spec.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The elements of an item that `transform_reduce` reads. `triangle` is the one that `uplo` names, with the diagonal.
enum class Elements { all, triangle, diagonal };

/// Where an element lies.
struct Position {
  std::int64_t item, row, col;
};

namespace detail {

template <class P>
using ResultOf = std::remove_pointer_t<RawPointer<const P>>;

/// A pointer, or a pointer-like object, to what a reduction can yield.
template <class P>
concept ResultPointer = std::is_trivially_copyable_v<ResultOf<P>> && std::semiregular<ResultOf<P>>;

template <Scalar T, class Value, class Reduce, class Transform>
struct TransformReduceJob {
  /// The whole batch is counted as if every item had the largest order, and what an item lacks has no value.
  struct Result {
    Value value;
    bool exists;
  };

  Batch<const T> a;
  Value* out;
  Value init;
  // Mutable, so that a functor's call operator need not be `const`.
  mutable Reduce reduce;
  mutable Transform transform;
  Elements elements;
  Uplo uplo;
  bool whole_batch;

  [[nodiscard]] bool spreads() const { return whole_batch; }
  __host__ __device__ std::int64_t segments() const { return whole_batch ? 1 : a.count(); }
  __host__ __device__ std::int64_t length(std::int64_t segment) const {
    return whole_batch ? longest() : terms_in(shape_of(segment));
  }
  __host__ __device__ std::int64_t longest() const {
    return (whole_batch ? a.count() : 1) * terms_in({a.rows(), a.cols()});
  }
  __host__ __device__ Result initial() const { return {init, true}; }
  __host__ __device__ void finish(std::int64_t segment, const Result& result) const { out[segment] = result.value; }

  BATCHOL_DETAIL_EITHER_SIDE
  __host__ __device__ Result combine(const Result& x, const Result& y) const {
    if (!x.exists || !y.exists) return x.exists ? x : y;
    return {static_cast<Value>(reduce(x.value, y.value)), true};
  }

  BATCHOL_DETAIL_EITHER_SIDE
  __host__ __device__ Result term(std::int64_t item, std::int64_t index) const {
    if (whole_batch) {
      item = index / terms_in({a.rows(), a.cols()});
      index %= terms_in({a.rows(), a.cols()});
    }
    const RowAndCol shape = shape_of(item);
    if (index >= terms_in(shape)) return {init, false};
    const auto [row, col] = locate(shape, index);
    const Position at = {item, row, col};
    const T x = a[item](row, col);
    if constexpr (requires { transform(x, at); }) {
      return {static_cast<Value>(transform(x, at)), true};
    } else {
      return {static_cast<Value>(transform(x)), true};
    }
  }

 private:
  /// An item whose order or `ld` is out of range has no elements.
  __host__ __device__ RowAndCol shape_of(std::int64_t item) const {
    if (a.orders() == nullptr) return a.holds(item, a.rows(), a.cols()) ? RowAndCol{a.rows(), a.cols()} : RowAndCol{};
    const int n = a.order(item);
    return n < 0 ? RowAndCol{} : RowAndCol{n, n};
  }

  __host__ __device__ std::int64_t terms_in(RowAndCol shape) const {
    if (elements == Elements::diagonal) return shape.row < shape.col ? shape.row : shape.col;
    return elements == Elements::triangle ? triangle_size(shape.row) : shape.row * shape.col;
  }

  /// Terms run along memory.
  __host__ __device__ RowAndCol locate(RowAndCol shape, std::int64_t index) const {
    const bool down = a.layout() == Layout::col_major;
    if (elements == Elements::diagonal) return {index, index};
    if (elements == Elements::all) {
      return down ? RowAndCol{index % shape.row, index / shape.row} : RowAndCol{index / shape.col, index % shape.col};
    }
    const RowAndCol lower = lower_element(shape.row, index, down == (uplo == Uplo::lower));
    return uplo == Uplo::lower ? lower : RowAndCol{lower.col, lower.row};
  }
};

}  // namespace detail
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
