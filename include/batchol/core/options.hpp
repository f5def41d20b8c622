// The options that every operation takes.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include <cuda_runtime_api.h>

#include <batchol/base/text.hpp>
#include <batchol/core/error.hpp>
#include <batchol/core/pointer.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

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
  constexpr Scratch(Pointer<void> data, std::size_t bytes) : data_(data.get()), bytes_(bytes), lent_(true) {}
  constexpr Scratch(std::span<std::byte> bytes) : Scratch(bytes.data(), bytes.size()) {}

  [[nodiscard]] constexpr void* data() const { return data_; }
  /// The bytes lent. Lending 0 bytes forbids scratch, which differs from lending nothing.
  [[nodiscard]] constexpr std::optional<std::size_t> bytes() const {
    return lent_ ? std::optional(bytes_) : std::nullopt;
  }

 private:
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
  bool lent_ = false;
};

/// The members that every operation's options begin with. An aggregate cannot take them from a base, which designated
/// initializers do not reach into.
#define BATCHOL_DETAIL_COMMON_OPTIONS        \
  Uplo uplo = Uplo::lower;                   \
  cudaStream_t stream = nullptr;             \
  Workspace workspace = Workspace::standard; \
  Scratch scratch = {};                      \
  std::string_view choice = {}

namespace detail {

template <class O>
concept HasCommonOptions = std::is_aggregate_v<O> && std::same_as<decltype(O::workspace), Workspace>;

}  // namespace detail

/// Meant for designated initializers: `{.uplo = Uplo::upper, .stream = s}`. Its members are `uplo`, `stream`,
/// `workspace`, `scratch` and `choice`.
///
/// `choice` is a pin: a choice's spelling, a family's name, `native` or `auto`. Empty defers to `BATCHOL_<OP>_CHOICE`.
struct Options {
  BATCHOL_DETAIL_COMMON_OPTIONS;

  /// To the options of an operation that has more, with those at their defaults.
  template <detail::HasCommonOptions Extended>
  constexpr operator Extended() const {
    return {uplo, stream, workspace, scratch, choice};
  }
};

namespace detail {

template <HasCommonOptions Extended>
constexpr Options common(const Extended& options) {
  return {options.uplo, options.stream, options.workspace, options.scratch, options.choice};
}

}  // namespace detail
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
