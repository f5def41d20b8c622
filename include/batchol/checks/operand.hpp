// The memory behind the arguments of a call.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include <batchol/checks/overlap.hpp>
#include <batchol/core/batch.hpp>
#include <batchol/core/real_input.hpp>
#include <batchol/core/real_output.hpp>

namespace batchol::detail {

/// The memory behind one argument of a call.
struct Operand {
  std::string_view name;
  const void* address = nullptr;
  std::size_t alignment = 1;
  bool written = false;
  /// In bytes; unset if the operand is empty.
  std::optional<Lattice> bytes;

  Operand() = default;

  /// An array of `count` values of `size` bytes.
  Operand(std::string_view label, const void* array, std::int64_t count, std::size_t size, std::size_t align,
          bool output)
      : name(label), address(array), alignment(align), written(output) {
    if (count > 0) bytes = Lattice{{1, 0}, {1, 0}, count * static_cast<std::int64_t>(size)};
  }

  /// An array, which is written unless it is `const`.
  template <class Value>
  Operand(std::string_view label, Value* array, std::int64_t count)
      : Operand(label, array, count, sizeof(Value), alignof(Value), !std::is_const_v<Value>) {}

  template <RealScalar R>
  Operand(std::string_view label, RealOutput<R> output, std::int64_t count)
      : Operand(label, output.data(), count, output.element_bytes(), output.element_bytes(), true) {}

  template <RealScalar R>
  Operand(std::string_view label, RealInput<R> input, std::int64_t count)
      : Operand(label, input.data(), count, input.element_bytes(), input.element_bytes(), false) {}

  /// A batch, which is written unless it is `const`. Of a pointer array, only the array itself can be seen.
  template <Element T>
  Operand(std::string_view label, const Batch<T>& batch)
      : Operand(label, static_cast<T* const*>(BatchAccess::address(batch)), batch.count()) {
    const Geometry& g = BatchAccess::geometry(batch);
    if (g.empty()) bytes.reset();
    if (g.empty() || g.pointer_array) return;
    alignment = sizeof(T);
    written = !std::is_const_v<T>;
    bytes = lattice_of(g, sizeof(T));
  }
};

/// A call's operands, and after them empty ones.
using Operands = std::array<Operand, 5>;

}  // namespace batchol::detail
