// The argument checks that operations share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <batchol/core/batch.hpp>
#include <batchol/core/error.hpp>
#include <batchol/core/integer.hpp>
#include <batchol/core/options.hpp>

namespace batchol::detail {

/// Whether an item from `first_item` on has an element at an offset in [`low`, `high`] from the batch's start.
constexpr bool has_element_between(const Geometry& g, std::int64_t first_item, std::int64_t low, std::int64_t high) {
  if (high < first_item * g.stride || low >= (g.count - 1) * g.stride + g.item_span()) return false;
  for (std::int64_t line = 0; line < g.lines(); ++line) {
    const std::int64_t earliest_start = std::max<std::int64_t>(low - line * g.ld - g.line_length() + 1, 0);
    const std::int64_t item = std::max(first_item, ceil_div(earliest_start, g.stride));
    if (item < g.count && item * g.stride + line * g.ld <= high) return true;
  }
  return false;
}

/// Whether two items share an element. Items may interlock without that, like the blocks of one tall matrix.
constexpr bool items_overlap(const Geometry& g) {
  if (g.count < 2 || g.stride >= g.item_span()) return false;
  // Items repeat, so it is enough to test the first against the rest, and its lines against their first lines.
  Geometry first_lines = g;
  (g.layout == Layout::col_major ? first_lines.cols : first_lines.rows) = 1;
  for (std::int64_t line = 0; line < g.lines(); ++line) {
    if (has_element_between(first_lines, 1, line * g.ld, line * g.ld + g.line_length() - 1)) return true;
  }
  return false;
}

/// Checks the arguments of one call. Each method throws `std::invalid_argument` if its rule is broken.
class Checks {
 public:
  constexpr explicit Checks(std::string_view call) : call_(call) {}

  void options(const Options& options) const {
    if (options.uplo != Uplo::lower && options.uplo != Uplo::upper) {
      reject(call_, "uplo is ", static_cast<int>(options.uplo), "; expected Uplo::lower or Uplo::upper");
    }
    if (options.workspace < Workspace::min || options.workspace > Workspace::max) {
      reject(call_, "workspace is ", static_cast<int>(options.workspace), "; expected Workspace::min, standard or max");
    }
  }

  template <Element T>
  void square(std::string_view name, const Batch<T>& batch) const {
    if (batch.rows() != batch.cols()) {
      reject(call_, name, " has ", batch.rows(), " rows and ", batch.cols(), " cols; expected square matrices");
    }
  }

  /// No two items of an output share memory.
  template <Scalar T>
  void writable(std::string_view name, const Batch<T>& batch) const {
    const Geometry& g = BatchAccess::geometry(batch);
    if (g.pointer_array || g.empty()) return;
    if (g.stride == 0 || items_overlap(g)) {
      reject(call_, name, " is written, but with stride ", g.stride, " its items overlap; expected a stride of ",
             g.item_span(), " or more");
    }
  }

  void pointer(std::string_view name, const void* address, std::size_t alignment) const {
    if (address == nullptr) reject(call_, name, " is null; expected a pointer to memory");
    if (const auto excess = reinterpret_cast<std::uintptr_t>(address) % alignment; excess != 0) {
      reject(call_, name, " lies ", excess, " bytes past an aligned address; expected alignment to ", alignment);
    }
  }

  template <Element T>
  void pointer(std::string_view name, const Batch<T>& batch) const {
    const Geometry& g = BatchAccess::geometry(batch);
    if (!g.empty()) pointer(name, BatchAccess::address(batch), g.pointer_array ? sizeof(T*) : sizeof(T));
  }

  /// The `bytes` at `address` hold no element of a strided batch that has passed `writable`.
  template <Scalar T>
  void apart(std::string_view name, const void* address, std::size_t bytes, std::string_view batch_name,
             const Batch<T>& batch) const {
    const Geometry& g = BatchAccess::geometry(batch);
    if (g.pointer_array || g.empty() || bytes == 0) return;
    const auto start = reinterpret_cast<std::uintptr_t>(BatchAccess::address(batch));
    const auto first = reinterpret_cast<std::uintptr_t>(address);
    if (first + bytes <= start) return;
    const auto element = [&](std::uintptr_t at) { return static_cast<std::int64_t>((at - start) / sizeof(T)); };
    if (has_element_between(g, 0, element(std::max(first, start)), element(first + bytes - 1))) {
      reject(call_, name, " (", bytes, " bytes) overlaps ", batch_name, "; expected separate memory");
    }
  }

  template <Scalar T>
  void scratch_apart(const Scratch& scratch, std::string_view name, const Batch<T>& batch) const {
    if (scratch.data() != nullptr) apart("scratch", scratch.data(), scratch.bytes().value_or(0), name, batch);
  }

  void scratch_apart(const Scratch& scratch, std::string_view name, const void* address, std::size_t bytes) const {
    const auto first = reinterpret_cast<std::uintptr_t>(scratch.data());
    const auto start = reinterpret_cast<std::uintptr_t>(address);
    const std::size_t lent = scratch.bytes().value_or(0);
    if (first != 0 && std::max(first, start) < std::min(first + lent, start + bytes)) {
      reject(call_, "scratch (", lent, " bytes) overlaps ", name, "; expected separate memory");
    }
  }

 private:
  std::string_view call_;
};

}  // namespace batchol::detail
