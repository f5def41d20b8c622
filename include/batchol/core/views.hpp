// The factories that make a checked view from a pointer and a shape.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>

#include <batchol/core/batch.hpp>
#include <batchol/core/error.hpp>
#include <batchol/core/pointer.hpp>
#include <batchol/core/scalar.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// A size given as any integer. The factory that takes it checks that it lies in [0, 2^63).
class Extent {
 public:
  template <std::integral Integer>
    requires(sizeof(Integer) <= sizeof(std::int64_t))
  constexpr Extent(Integer value) : value_(static_cast<std::int64_t>(value)), signed_(std::is_signed_v<Integer>) {}

  /// The value; if it is out of range, throws an error about the argument `name` of `call`.
  [[nodiscard]] constexpr std::int64_t checked(std::string_view call, std::string_view name) const {
    if (value_ >= 0) return value_;
    if (signed_) detail::reject(call, name, " is ", value_, "; expected 0 or more");
    detail::reject(call, name, " is ", static_cast<std::uint64_t>(value_), "; expected less than 2^63");
  }

 private:
  std::int64_t value_;
  bool signed_;
};

/// The shape of a batch, in elements. `rows`, `cols` and `count` must be given.
struct Shape {
  Extent rows;
  Extent cols;
  Extent count;
  /// From one column to the next, or in `row_major` one row to the next. Unset means packed.
  std::optional<Extent> ld = std::nullopt;
  /// From one item to the next. Unset means packed; 0 broadcasts an input. A pointer array takes none.
  /// For `interleaved`, it is the pitch.
  std::optional<Extent> stride = std::nullopt;
};

namespace detail {

/// The element behind a pointer to matrices, or behind a pointer to an array of such pointers.
template <class P>
using PointedElement = ElementFor<std::remove_pointer_t<std::remove_pointer_t<RawPointer<P>>>>;

/// Whether `times * step + rest` is at most `limit`. None of them is negative.
constexpr bool fits(std::int64_t times, std::int64_t step, std::int64_t rest, std::int64_t limit) {
  return rest <= limit && (step == 0 || times <= (limit - rest) / step);
}

inline Geometry checked_geometry(const Shape& shape, Layout layout, bool pointer_array, std::int64_t element_bytes) {
  const std::string_view call = layout == Layout::col_major ? "col_major" : "row_major";
  const std::int64_t most = std::numeric_limits<std::int64_t>::max() / element_bytes;
  Geometry g{.rows = shape.rows.checked(call, "rows"),
             .cols = shape.cols.checked(call, "cols"),
             .count = shape.count.checked(call, "count"),
             .ld = 0,
             .stride = 0,
             .step = 1,
             .layout = layout,
             .pointer_array = pointer_array};

  g.ld = shape.ld ? shape.ld->checked(call, "ld") : g.line_length();
  if (g.ld < g.line_length()) {
    reject(call, "ld is ", g.ld, "; expected at least the ", g.line_length(),
           layout == Layout::col_major ? " rows" : " cols");
  }
  if (!fits(g.lines(), g.ld, 0, most)) {
    reject(call, "rows ", g.rows, ", cols ", g.cols, " and ld ", g.ld, " overflow; expected under 2^63 bytes");
  }

  if (pointer_array) {
    if (shape.stride) reject(call, "stride is ", shape.stride->checked(call, "stride"), "; a pointer array takes none");
    return g;
  }
  g.stride = shape.stride ? shape.stride->checked(call, "stride") : g.lines() * g.ld;
  if (!fits(g.count, g.stride, g.item_span(), most)) {
    reject(call, "count ", g.count, " and stride ", g.stride, " overflow; expected under 2^63 bytes");
  }
  return g;
}

inline Geometry interleaved_geometry(const Shape& shape, std::int64_t element_bytes) {
  constexpr std::string_view call = "interleaved";
  const std::int64_t most = std::numeric_limits<std::int64_t>::max() / element_bytes;
  const std::int64_t rows = shape.rows.checked(call, "rows");
  const std::int64_t cols = shape.cols.checked(call, "cols");
  const std::int64_t count = shape.count.checked(call, "count");
  const std::int64_t pitch = shape.stride ? shape.stride->checked(call, "stride") : count;
  if (shape.ld) reject(call, "ld is ", shape.ld->checked(call, "ld"), "; an interleaved batch takes none");
  if (pitch < count) reject(call, "stride is ", pitch, "; expected at least the count, ", count);
  if (!fits(rows, pitch, 0, most) || !fits(cols, rows * pitch, 0, most)) {
    reject(call, "rows ", rows, ", cols ", cols, " and stride ", pitch, " overflow; expected under 2^63 bytes");
  }
  return {rows, cols, count, rows * pitch, 1, pitch, Layout::col_major, false};
}

template <class P>
Batch<PointedElement<P>> make_batch(P pointer, const Shape& shape, Layout layout) {
  using T = PointedElement<P>;
  constexpr bool pointer_array = std::is_pointer_v<std::remove_pointer_t<RawPointer<P>>>;
  return BatchAccess::make<T>(pointer, checked_geometry(shape, layout, pointer_array, sizeof(T)));
}

}  // namespace detail

/// `T*` for strided matrices, `T* const*` for an array of pointers to them, or an object whose `get()` gives either.
/// `T` is a scalar, `std::complex`, `thrust::complex`, `cuComplex` or `cuDoubleComplex`, and may be `const`.
template <class P>
concept MatrixPointer = Element<detail::PointedElement<P>>;

/// Views column-major matrices: (i, j) lies at `i + j * ld`. Throws `std::invalid_argument` on an impossible shape.
template <MatrixPointer P>
[[nodiscard]] Batch<detail::PointedElement<P>> col_major(P&& pointer, const Shape& shape) {
  return detail::make_batch(detail::raw_pointer(pointer), shape, Layout::col_major);
}

/// Views row-major matrices: (i, j) lies at `i * ld + j`. Throws `std::invalid_argument` on an impossible shape.
template <MatrixPointer P>
[[nodiscard]] Batch<detail::PointedElement<P>> row_major(P&& pointer, const Shape& shape) {
  return detail::make_batch(detail::raw_pointer(pointer), shape, Layout::row_major);
}

/// Views matrices whose batch index runs fastest: (i, j) of item b lies at `b + pitch * (i + rows * j)`. The pitch is
/// `shape.stride`, or else the count. Throws `std::invalid_argument` on an impossible shape.
template <MatrixPointer P>
  requires(!std::is_pointer_v<std::remove_pointer_t<detail::RawPointer<P>>>)
[[nodiscard]] Batch<detail::PointedElement<P>> interleaved(P&& pointer, const Shape& shape) {
  using T = detail::PointedElement<P>;
  return detail::BatchAccess::make<T>(detail::raw_pointer(pointer), detail::interleaved_geometry(shape, sizeof(T)));
}

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
