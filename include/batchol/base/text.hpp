// Small text helpers. None depends on the locale.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include <batchol/base/build.hpp>

namespace batchol::detail {

inline constexpr std::string_view blanks = " \t\r\n\v\f";

constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

inline std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = to_lower(c);
  return result;
}

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](char x, char y) { return to_lower(x) == to_lower(y); });
}

/// The place of `word` among `words`, or their number if it is none of them.
constexpr std::size_t index_in(std::span<const std::string_view> words, std::string_view word) {
  return static_cast<std::size_t>(std::find(words.begin(), words.end(), word) - words.begin());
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

/// A string, which must outlive it, or a number. Messages are lists of these, so that one function puts them all
/// together: a function for each list of types takes a second to compile.
class Piece {
 public:
  Piece(std::string_view text) : text_(text) {}

  template <class Number>
    requires std::is_arithmetic_v<Number>
  [[gnu::noinline]] Piece(Number value) {
    char* const first = digits_.data();
    digit_count_ = std::to_chars(first, first + digits_.size(), value).ptr - first;
  }

  [[nodiscard]] std::string_view text() const {
    return digit_count_ > 0 ? std::string_view(digits_.data(), digit_count_) : text_;
  }

 private:
  std::string_view text_;
  std::array<char, 32> digits_ = {};
  std::size_t digit_count_ = 0;
};

[[gnu::cold, gnu::noinline]] inline std::string join(std::initializer_list<Piece> pieces) {
  std::string text;
  for (const Piece& piece : pieces) text += piece.text();
  return text;
}

/// Strings and numbers, one after another.
template <class... Pieces>
std::string concat(const Pieces&... pieces) {
  return join({Piece(pieces)...});
}

/// Adds an entry to a comma-separated list.
[[gnu::cold]] inline void append_listed(std::string& list, std::string_view entry) {
  if (!list.empty()) list += ", ";
  list += entry;
}

}  // namespace batchol::detail
