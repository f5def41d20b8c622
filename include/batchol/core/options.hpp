// The options that every operation takes.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include <cuda_runtime_api.h>

#include <batchol/core/error.hpp>
#include <batchol/core/pointer.hpp>
#include <batchol/core/text.hpp>

namespace batchol {

/// The triangle that holds the matrix, and then its factor.
enum class Uplo { lower, upper };

/// How much scratch memory automatic selection may spend.
enum class Workspace {
  min,       ///< None, where any choice can run with none.
  standard,  ///< Up to `standard_workspace_bytes`, or what one item needs if that is more.
  max,       ///< Whatever is fastest.
};

/// The cap of `Workspace::standard`.
inline constexpr std::size_t standard_workspace_bytes = std::size_t{256} << 20;

/// Reads `min`, `default` (or `standard`) or `max`, in any letter case; throws `std::invalid_argument` on other text.
inline Workspace parse_workspace(std::string_view text) {
  const auto is = [&](std::string_view word) { return detail::equal_ignoring_case(detail::trim(text), word); };
  if (is("min")) return Workspace::min;
  if (is("default") || is("standard")) return Workspace::standard;
  if (is("max")) return Workspace::max;
  detail::reject("parse_workspace", "workspace is \"", text, "\"; expected min, default or max");
}

/// Device memory that the caller lends to a call, until the call's work on the stream is done. Any alignment will do.
class Scratch {
 public:
  /// Nothing lent: a call that needs scratch allocates it in stream order.
  constexpr Scratch() = default;
  constexpr Scratch(Pointer<void> data, std::size_t bytes) : data_(data.get()), bytes_(bytes) {}
  constexpr Scratch(std::span<std::byte> bytes) : data_(bytes.data()), bytes_(bytes.size()) {}

  [[nodiscard]] constexpr void* data() const { return data_; }
  /// The bytes lent. Lending 0 bytes forbids scratch, which differs from lending nothing.
  [[nodiscard]] constexpr std::optional<std::size_t> bytes() const { return bytes_; }

 private:
  void* data_ = nullptr;
  std::optional<std::size_t> bytes_;
};

/// Meant for designated initializers: `{.uplo = Uplo::upper, .stream = s}`.
struct Options {
  Uplo uplo = Uplo::lower;
  cudaStream_t stream = nullptr;
  Workspace workspace = Workspace::standard;
  Scratch scratch = {};
  /// A pin: a choice's spelling, a family's name, `native` or `auto`. Empty defers to `BATCHOL_<OP>_CHOICE`.
  std::string_view choice = {};
};

}  // namespace batchol
