// transform_reduce as a reduction.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <batchol/base/either_side.hpp>
#include <batchol/core/batch.hpp>
#include <batchol/core/options.hpp>
#include <batchol/core/pointer.hpp>
#include <batchol/numerics/triangle_order.hpp>
#include <batchol/ops/reduce/spec.hpp>
#include <batchol/ops/transform_reduce/cursors.hpp>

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
  using Result = Value;

  static constexpr int in_flight = 8;

  Batch<const T> a;
  Value* out;
  Value init;
  // Mutable, so that a functor's call operator need not be `const`.
  mutable Reduce reduce;
  mutable Transform transform;
  Elements elements;
  Uplo uplo;
  bool whole_batch;

  __host__ __device__ bool joins() const { return whole_batch; }
  __host__ __device__ std::int64_t segments() const { return a.count(); }
  __host__ __device__ std::int64_t length(std::int64_t item) const { return terms_in(shape_of(item)); }
  [[nodiscard]] std::int64_t longest() const { return terms_in({a.rows(), a.cols()}); }
  __host__ __device__ Value initial() const { return init; }
  __host__ __device__ void finish(std::int64_t item, const Value& result) const { out[item] = result; }

  BATCHOL_DETAIL_EITHER_SIDE
  __host__ __device__ Value combine(const Value& x, const Value& y) const { return static_cast<Value>(reduce(x, y)); }

  /// Terms run along memory.
  BATCHOL_DETAIL_EITHER_SIDE
  template <class Visit>
  __host__ __device__ void walk(std::int64_t item, std::int64_t first, int step, Visit visit) const {
    const Strided<const T> lines = strided(a[item]).as_lines();
    const std::int64_t length = is_down() ? shape_of(item).row : shape_of(item).col;
    if constexpr (!takes_position) {
      const bool packed = elements == Elements::all && lines.col_stride == length * lines.row_stride;
      if (packed || elements == Elements::diagonal) {
        const std::int64_t spacing = lines.row_stride + (packed ? 0 : lines.col_stride);
        return visit(EvenCursor<T>{lines.data + first * spacing, step * spacing});
      }
    }
    walk_places(lines, length, first, step, visit);
  }

  [[nodiscard]] bool interleaves() const { return a.step() != 1; }
  [[nodiscard]] bool is_even() const { return !is_mixed(a) && !BatchAccess::geometry(a).pointer_array; }

  __host__ __device__ EvenCursor<T> across(std::int64_t item, int index, int step) const {
    const Strided<const T> lines = strided(a[0]).as_lines();
    RowAndCol at = {};
    walk_places(lines, is_down() ? a.rows() : a.cols(), index, 1, [&](auto cursor) { at = cursor.place(); });
    return {&lines(at.row, at.col) + item * a.stride(), step * a.stride(), at.col, at.row};
  }

  BATCHOL_DETAIL_EITHER_SIDE
  __host__ __device__ Value term([[maybe_unused]] std::int64_t item, const Fetched<T>& x) const {
    if constexpr (takes_position) {
      const Position at = {item, is_down() ? x.along : x.line, is_down() ? x.line : x.along};
      return static_cast<Value>(transform(x.value, at));
    } else {
      return static_cast<Value>(transform(x.value));
    }
  }

 private:
  static constexpr bool takes_position =
      requires(Transform& function, const T x, const Position at) { function(x, at); };

  __host__ __device__ bool is_down() const { return a.layout() == Layout::col_major; }

  BATCHOL_DETAIL_EITHER_SIDE
  template <class Visit>
  __host__ __device__ void walk_places(Strided<const T> lines, std::int64_t length, std::int64_t first, int step,
                                       Visit visit) const {
    if (elements == Elements::triangle)
      return visit(TriangleCursor<T>(lines, length, is_down() == (uplo == Uplo::lower), first, step));
    visit(RectangleCursor<T>(lines, length, elements == Elements::diagonal, first, step));
  }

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
};

}  // namespace detail
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
