// Splits the text of a tuning table into lines, words and numbers.
#pragma once

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

#include <batchol/base/text.hpp>
#include <batchol/core/error.hpp>

namespace batchol::detail {

// Between these two lines a table is a C++ string literal, so one file serves `#include` and BATCHOL_TABLE_DIR alike.
inline constexpr std::string_view table_opening = "R\"table(";
inline constexpr std::string_view table_closing = ")table\"";

/// It always stands at the start of a word, or at the end of a line. Errors name the file and the line.
class TableScanner {
 public:
  TableScanner(std::string_view text, std::string_view file)
      : at_(std::to_address(without_byte_order_mark(text).begin())), end_(std::to_address(text.end())), file_(file) {
    skip_blanks();
  }

  template <class... Pieces>
  [[noreturn]] void fail(const Pieces&... pieces) const {
    fail_at(std::max(line_, 1), pieces...);
  }
  template <class... Pieces>
  [[noreturn]] void fail_at(int line, const Pieces&... pieces) const {
    reject("table", file_, ":", line, ": ", pieces...);
  }
  [[nodiscard]] int line() const { return line_; }
  [[noreturn]] void expected(std::string_view what, std::string_view found) const {
    fail("expected ", what, ", found \"", excerpt(found), "\"");
  }
  static std::string_view excerpt(std::string_view text) { return text.substr(0, 60); }

  /// Leaves this line, which has been read to its end, for the next that says something, if there is one.
  bool next_line() {
    if (line_ > 0 && !at_line_end()) expected("the end of the line", rest_of_line());
    for (;;) {
      if (line_ > 0 && at_ != end_) at_ += *at_ == '\r' && at_ + 1 != end_ && at_[1] == '\n' ? 2 : 1;
      if (at_ == end_) return false;
      ++line_;
      skip_blanks();
      if (at_line_end()) continue;
      if (*at_ != '#' && !take(table_opening) && !take(table_closing)) return true;
      rest_of_line();
    }
  }

  [[nodiscard]] bool at_line_end() const { return at_ == end_ || *at_ == '\n' || *at_ == '\r'; }

  /// Takes the next word if it is `wanted`, in any letter case.
  bool take(std::string_view wanted) {
    const char* const start = at_;
    if (at_ == end_ || (*at_ | ' ') != (*wanted.data() | ' ')) return false;  // most words differ at once
    if (equal_ignoring_case(word(), wanted)) return true;
    at_ = start;
    return false;
  }

  /// Empty at the end of a line.
  std::string_view word() {
    const char* const start = at_;
    while (!ends_word(at_)) ++at_;
    const std::string_view found(start, at_ - start);
    skip_blanks();
    return found;
  }

  /// With single spaces between its words.
  std::string rest_of_line() {
    std::string text(word());
    while (!at_line_end()) text += concat(" ", word());
    return text;
  }

  /// Takes the next word if it is a positive finite number, and else returns 0.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Number positive_or_zero() {
    Number value = 0;
    const char* const stop = std::from_chars(at_, end_, value).ptr;
    if (!(value > 0 && value - value == 0) || !ends_word(stop)) return 0;  // NOLINT(misc-redundant-expression): Inf
    at_ = stop;
    skip_blanks();
    return value;
  }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  Number positive(std::string_view what) {
    const auto value = positive_or_zero<Number>();
    if (value == 0) expected(concat("a positive number for ", what), word());
    return value;
  }

 private:
  [[nodiscard]] bool ends_word(const char* at) const {
    return at == end_ || *at == ' ' || (*at >= '\t' && *at <= '\r');
  }

  void skip_blanks() {
    while (at_ != end_ && (*at_ == ' ' || *at_ == '\t' || *at_ == '\v' || *at_ == '\f')) ++at_;
  }

  const char* at_;
  const char* end_;
  std::string_view file_;
  int line_ = 0;
};

}  // namespace batchol::detail
