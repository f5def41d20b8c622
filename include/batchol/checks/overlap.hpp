// Whether strided batches share memory. They may interlock without that, like a matrix and the columns beside it.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include <batchol/core/batch.hpp>

namespace batchol::detail {

/// Runs of `length` units that start at `i * outer.step + j * inner.step`, for i and j below their counts.
struct Lattice {
  struct Axis {
    std::int64_t count, step;
  };
  Axis outer, inner;
  std::int64_t length;

  [[nodiscard]] constexpr std::int64_t inner_span() const { return (inner.count - 1) * inner.step + length; }
  [[nodiscard]] constexpr std::int64_t span() const { return (outer.count - 1) * outer.step + inner_span(); }

  /// Whether a run has a unit in [`begin`, `end`).
  [[nodiscard]] constexpr bool meets(std::int64_t begin, std::int64_t end) const {
    for (std::int64_t i = first_reaching(begin, inner_span(), outer); i < outer.count && i * outer.step < end; ++i) {
      const std::int64_t j = first_reaching(begin - i * outer.step, length, inner);
      if (j < inner.count && i * outer.step + j * inner.step < end) return true;
    }
    return false;
  }

 private:
  /// The first of the pieces along `axis` that ends after `offset`.
  static constexpr std::int64_t first_reaching(std::int64_t offset, std::int64_t piece, Axis axis) {
    if (offset < piece) return 0;
    return axis.count == 1 ? 1 : (offset - piece) / axis.step + 1;
  }
};

/// A batch's three axes, the smallest step first. One that goes nowhere counts as a single place.
constexpr std::array<Lattice::Axis, 3> axes_of(const Geometry& g) {
  std::array<Lattice::Axis, 3> axes = {{{g.line_length(), g.step}, {g.lines(), g.ld}, {g.count, g.stride}}};
  for (Lattice::Axis& axis : axes) {
    if (axis.count == 1 || axis.step == 0) axis = {1, 0};
  }
  for (const int first : {0, 1, 0}) {
    if (axes[first].step > axes[first + 1].step) std::swap(axes[first], axes[first + 1]);
  }
  return axes;
}

/// A batch that is not empty, in units of which an element has `size`. If no axis has a step of 1 and none can be left
/// out, the runs take in the gaps of the finest.
constexpr Lattice lattice_of(const Geometry& g, std::int64_t size = 1) {
  auto [fine, inner, outer] = axes_of(g);
  if (fine.count == 1 && inner.step == 1) std::swap(fine, inner);
  if (fine.count == 1 && inner.count == 1 && outer.step == 1) std::swap(fine, outer);
  return {
      {outer.count, outer.step * size}, {inner.count, inner.step * size}, ((fine.count - 1) * fine.step + 1) * size};
}

/// Whether `a` meets `b`, which starts `shift` units after it.
constexpr bool lattices_meet(Lattice a, Lattice b, std::int64_t shift) {
  if (shift >= a.span() || -shift >= b.span()) return false;
  if (a.outer.step == b.outer.step) {
    // Both repeat alike, so only the difference between their outer indices matters.
    shift += (b.outer.count - 1) * b.outer.step;
    a.outer.count += std::exchange(b.outer.count, 1) - 1;
  }
  for (std::int64_t run = 0; run < b.outer.count * b.inner.count; ++run) {
    const std::int64_t begin = shift + run / b.inner.count * b.outer.step + run % b.inner.count * b.inner.step;
    if (a.meets(begin, begin + b.length)) return true;
  }
  return false;
}

/// Whether two items of a batch that is not empty share an element.
constexpr bool items_overlap(const Geometry& g) {
  if (g.count < 2 || g.stride >= g.item_span()) return false;
  if (g.step != 1) {
    // Interleaved items are apart if each axis steps over all that the finer ones reach.
    std::int64_t reach = 0;
    for (const Lattice::Axis axis : axes_of(g)) {
      if (axis.count > 1 && axis.step <= reach) return true;
      reach += (axis.count - 1) * axis.step;
    }
    return false;
  }
  // Items repeat, so it is enough to test the first against the rest.
  Geometry first = g;
  Geometry rest = g;
  first.count = 1;
  rest.count = g.count - 1;
  return lattices_meet(lattice_of(rest), lattice_of(first), -g.stride);
}

}  // namespace batchol::detail
