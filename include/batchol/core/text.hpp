// Small text helpers. None depends on the locale.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace batchol::detail {

inline constexpr std::string_view blanks = " \t\r\n\v\f";

constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

inline std::string lowercase(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_lower);
  return result;
}

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

constexpr std::string_view trim(std::string_view text) {
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

constexpr std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

/// Removes `text` up to and including its first separator, and returns what stood before that, trimmed.
constexpr std::string_view take_until(std::string_view& text, std::string_view separators) {
  const auto end = std::min(text.find_first_of(separators), text.size());
  const auto head = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return trim(head);
}

/// Removes and returns the first word; empty when there is none.
constexpr std::string_view take_word(std::string_view& text) {
  text = trim(text);
  return take_until(text, blanks);
}

/// Removes and returns the first line, trimmed. Lines end in LF, CRLF or CR.
constexpr std::string_view take_line(std::string_view& text) {
  const auto end = text.find_first_of("\r\n");
  const bool crlf = end != std::string_view::npos && text.substr(end).starts_with("\r\n");
  const auto line = take_until(text, "\r\n");
  if (crlf) text.remove_prefix(1);
  return line;
}

/// The number that is the whole of `text`, if it is one.
template <class Number>
  requires std::is_arithmetic_v<Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), value);
  if (error != std::errc{} || end != std::to_address(text.end())) return std::nullopt;
  return value;
}

[[gnu::noinline]] inline void append(std::string& text, std::string_view piece) { text += piece; }

template <class Number>
  requires std::is_arithmetic_v<Number>
[[gnu::noinline]] void append(std::string& text, Number value) {
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

/// Strings and numbers, one after another. No hot path makes text, and inlining its parts takes seconds to compile.
template <class... Pieces>
[[gnu::cold]] std::string concat(const Pieces&... pieces) {
  std::string text;
  (append(text, pieces), ...);
  return text;
}

/// Adds an entry to a comma-separated list.
inline void append_listed(std::string& list, std::string_view entry) {
  if (!list.empty()) list += ", ";
  list += entry;
}

}  // namespace batchol::detail
