// Views an mdspan of matrices as a batch.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

#include <batchol/base/lazy.hpp>
#include <batchol/core/views.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

namespace detail {

/// An accessor that scales or conjugates gives values, or proxies, in place of the elements themselves.
template <class M>
concept GivesItsElements =
    !requires { typename M::accessor_type; } || std::same_as<typename M::reference, typename M::element_type&>;

}  // namespace detail

/// A `cuda::std::mdspan` of rank 2 or more with a strided layout, or any type like it. This header includes none.
///
/// Its accessor may promise alignment or a memory space, but not change the elements: the kernels would not see that.
template <class M>
concept MatrixSpan =
    M::rank() >= 2 && M::is_always_strided() && Element<detail::ElementFor<typename M::element_type>> &&
    !std::is_class_v<typename M::data_handle_type> &&
    std::convertible_to<typename M::data_handle_type, typename M::element_type*> && detail::GivesItsElements<M>;

namespace detail {

/// The extents 2 x 2, from the same library as `Extents`.
template <class Extents>
struct TwoByTwo;
template <template <class, std::size_t...> class Extents, class Index, std::size_t... Sizes>
struct TwoByTwo<Extents<Index, Sizes...>> : std::type_identity<Extents<Index, 2, 2>> {};

struct SpanAxis {
  std::size_t index;
  std::int64_t extent, stride;
};

/// The same for two spans whose leading extents, in memory order, reach the same items in the same order.
template <Lazy = lazily>
constexpr std::uint16_t numbering_of(std::span<const SpanAxis> axes) {
  if (axes.size() < 2) return 0;
  if (std::is_sorted(axes.begin(), axes.end(), [](SpanAxis a, SpanAxis b) { return a.index > b.index; })) return 1;
  std::uint64_t hash = 0;
  for (const SpanAxis& axis : axes) {
    const auto place =
        std::count_if(axes.begin(), axes.end(), [&](SpanAxis other) { return other.index < axis.index; });
    hash = ((hash + place) * 0x9E3779B97F4A7C15ULL + axis.extent) * 0x9E3779B97F4A7C15ULL;
  }
  return std::max<std::uint16_t>(hash >> 48, 2);
}

/// Folds the leading axes into `count`, `stride` and `numbering`.
template <Lazy L = lazily>
void collapse(std::span<SpanAxis> leading, Geometry& g) {
  std::size_t kept = 0;
  for (const SpanAxis axis : leading) {
    if (axis.extent == 0) g.count = 0;
    if (axis.extent > 1) leading[kept++] = axis;
  }
  const std::span<SpanAxis> axes = leading.first(g.count == 0 ? 0 : kept);
  std::sort(axes.begin(), axes.end(), [](SpanAxis a, SpanAxis b) { return a.stride < b.stride; });
  if (!axes.empty()) g.stride = axes[0].stride;
  for (const SpanAxis& axis : axes) {
    constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
    if (!fits(g.count, axis.extent, 0, most) || !fits(g.count, g.stride, 0, most)) {
      reject("view", "the leading extents overflow at extent ", axis.index, "; expected under 2^63 items");
    }
    if (axis.stride != g.count * g.stride) {
      reject("view", "the leading extents cannot collapse into one batch: stride ", axis.index, " is ", axis.stride,
             "; expected ", g.count * g.stride, ", so that the items are evenly spaced");
    }
    g.count *= axis.extent;
  }
  g.numbering = g.stride == 0 ? 0 : numbering_of<L>(axes);
}

template <Lazy L = lazily>
Geometry span_geometry(std::span<SpanAxis> axes, std::int64_t element_bytes) {
  const SpanAxis rows = axes[axes.size() - 2];
  const SpanAxis cols = axes[axes.size() - 1];
  // The stride of an extent of 1 says nothing.
  const bool down = cols.extent <= 1 || (rows.extent > 1 && rows.stride <= cols.stride);
  const SpanAxis along = down ? rows : cols;
  const SpanAxis across = down ? cols : rows;
  Geometry g{.rows = rows.extent,
             .cols = cols.extent,
             .count = 1,
             .ld = across.stride,
             .stride = 0,
             .step = along.extent > 1 ? along.stride : 1,
             .layout = down ? Layout::col_major : Layout::row_major,
             .pointer_array = false};
  collapse<L>(axes.first(axes.size() - 2), g);

  const std::int64_t most = std::numeric_limits<std::int64_t>::max() / element_bytes;
  const bool line_fits = fits(along.extent, g.step, 0, most);
  if (line_fits && across.extent <= 1) g.ld = along.extent * g.step;
  if (!line_fits || !fits(across.extent, g.ld, along.extent * g.step, most) ||
      !fits(g.count, g.stride, g.item_span(), most)) {
    reject("view", "the extents and strides overflow; expected under 2^63 bytes");
  }
  if (g.count <= 1) g.stride = g.item_span();
  return g;
}

}  // namespace detail

/// Views a span whose last two extents are rows and columns. The leading ones collapse into the batch, whose items are
/// numbered in memory order. Throws `std::invalid_argument` if they are not evenly spaced.
template <MatrixSpan M>
[[nodiscard]] Batch<detail::ElementFor<typename M::element_type>> view(const M& span) {
  using T = detail::ElementFor<typename M::element_type>;
  std::array<detail::SpanAxis, M::rank()> axes{};
  std::int64_t elements = 1;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    axes[index] = {index, Extent(span.extent(index)).checked("view", "an extent"), 0};
    if (!detail::fits(elements, axes[index].extent, 0, std::numeric_limits<std::int64_t>::max())) {
      detail::reject("view", "the extents overflow at extent ", index, "; expected under 2^63 elements");
    }
    elements *= axes[index].extent;
  }
  if constexpr (!M::is_always_exhaustive()) {
    for (auto& axis : axes) axis.stride = Extent(span.stride(axis.index)).checked("view", "a stride");
  } else {
    // A packed layout multiplies its extents in its own index type, which may be too narrow. So it is only asked for
    // its direction, on a span of the same layout that is too small to overflow.
    using Pair = typename M::layout_type::template mapping<typename detail::TwoByTwo<typename M::extents_type>::type>;
    const bool first_is_fastest = Pair().stride(0) == 1;
    std::int64_t stride = 1;
    for (std::size_t place = 0; place < axes.size(); ++place) {
      auto& axis = axes[first_is_fastest ? place : axes.size() - 1 - place];
      axis.stride = std::exchange(stride, stride * std::max<std::int64_t>(axis.extent, 1));
    }
  }
  if constexpr (requires { span.accessor(); }) {
    if (const auto first = span.data_handle();
        first != nullptr && elements > 1 && span.accessor().offset(first, 1) != first + 1) {
      detail::reject("view", "the span's accessor moves its elements; expected strides to say where they lie");
    }
  }
  return detail::BatchAccess::make<T>(span.data_handle(), detail::span_geometry(axes, sizeof(T)));
}

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
