// Reads the text of a tuning table. docs/tuning.md describes the format.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <batchol/core/error.hpp>
#include <batchol/core/lazy.hpp>
#include <batchol/core/text.hpp>
#include <batchol/select/keys.hpp>
#include <batchol/select/table.hpp>

namespace batchol::detail {

inline constexpr int table_format = 1;
inline constexpr std::size_t max_table_bytes = std::size_t{16} << 20;

// Between these two lines a table is a C++ string literal, so one file serves `#include` and BATCHOL_TABLE_DIR alike.
inline constexpr std::string_view table_opening = "R\"table(";
inline constexpr std::string_view table_closing = ")table\"";

template <Lazy = lazily>
class TableParser {
 public:
  TableParser(std::string_view text, std::string_view file, Keys keys) : rest_(text), file_(file), keys_(keys) {}

  Table parse() && {
    if (rest_.size() > max_table_bytes)
      reject("table", file_, " is larger than the limit of ", max_table_bytes, " bytes");
    rest_ = without_byte_order_mark(rest_);
    Table table = header();
    while (next_line("a row, or \"end\""), !equal_ignoring_case(line_, "end")) {
      const Cell key = cell();
      if (!table.rows.emplace(key, ranking()).second) fail("a second row for ", describe(keys_, key));
    }
    if (advance()) fail("\"", excerpt(line_), "\" follows \"end\"");
    return table;
  }

 private:
  template <class... Pieces>
  [[noreturn]] void fail(const Pieces&... pieces) const {
    reject("table", file_, ":", std::max(line_number_, 1), ": ", pieces...);
  }
  [[noreturn]] void expected(std::string_view what, std::string_view found) const {
    fail("expected ", what, ", found \"", excerpt(found), "\"");
  }
  static std::string_view excerpt(std::string_view text) { return text.substr(0, 60); }

  /// Moves to the next line that says something, if there is one.
  bool advance() {
    while (!rest_.empty()) {
      line_ = take_line(rest_);
      ++line_number_;
      const bool wrapper = equal_ignoring_case(line_, table_opening) || equal_ignoring_case(line_, table_closing);
      if (!line_.empty() && !line_.starts_with('#') && !wrapper) return true;
    }
    return false;
  }
  void next_line(std::string_view wanted) {
    if (!advance()) fail("the table is cut short; expected ", wanted);
  }

  /// The value of the next line, which must be `name value`, with single spaces between its words.
  std::string field(std::string_view name) {
    next_line(concat("\"", name, "\""));
    const std::string_view whole = line_;
    if (!equal_ignoring_case(take_word(line_), name) || line_.empty())
      expected(concat("\"", name, " <value>\""), whole);
    std::string value(take_word(line_));
    while (!line_.empty()) value += concat(" ", take_word(line_));
    return value;
  }

  template <class Number>
  Number positive(std::string_view word, std::string_view what) const {
    const auto number = parse_number<Number>(word);
    if (!number || !(*number > 0) || !std::isfinite(static_cast<double>(*number))) {
      expected(concat("a positive number for ", what), word);
    }
    return *number;
  }

  Table header() {
    if (const int format = positive<int>(field("format"), "format"); format > table_format) {
      fail("format ", format, " is newer than this batchol, which reads up to ", table_format);
    }
    Table table;
    table.operation = lowercase(field("operation"));
    table.scalar = lowercase(field("scalar"));
    const std::string arch = lowercase(field("arch"));
    if (!arch.starts_with("sm_")) expected("an arch such as sm_90", arch);
    table.arch = positive<int>(std::string_view(arch).substr(3), "arch");
    table.gpu = field("gpu");
    table.shared_bytes = positive<std::size_t>(field("shared_bytes"), "shared_bytes");
    table.toolkit = field("toolkit");
    table.sources = lowercase(field("sources"));
    if (const std::string keys = lowercase(field("keys")); keys != describe(keys_)) expected(describe(keys_), keys);
    return table;
  }

  Cell cell() {
    Cell values{};
    for (std::size_t k = 0; k < keys_.size(); ++k) {
      const Key& key = keys_[k];
      const std::string word = lowercase(take_word(line_));
      if (key.exact()) {
        values[k] = static_cast<std::int64_t>(index_in(key.words, word));
        if (std::cmp_equal(values[k], key.words.size())) expected(concat(key.name, ", such as ", key.words[0]), word);
      } else {
        values[k] = positive<std::int64_t>(word, key.name);
      }
    }
    return values;
  }

  Ranking ranking() {
    constexpr std::size_t most_choices = 256;
    Ranking timings;
    do {
      std::string choice = lowercase(take_word(line_));
      const bool spelled = !choice.empty() && choice[0] >= 'a' && choice[0] <= 'z' &&
                           choice.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_:=-") == std::string::npos;
      if (!spelled) expected("a choice", choice);
      for (const Timing& earlier : timings) {
        if (earlier.choice == choice) fail(excerpt(choice), " stands twice in the row");
      }
      if (timings.size() == most_choices) fail("the row has more than ", most_choices, " choices");
      const auto time = positive<double>(take_word(line_), concat("the time of ", excerpt(choice)));
      timings.push_back({std::move(choice), time});
    } while (!line_.empty());
    return timings;
  }

  std::string_view rest_;
  std::string_view line_;
  std::string_view file_;
  Keys keys_;
  int line_number_ = 0;
};

/// Throws `std::invalid_argument`, naming `file` and the line, if the text is not a table with these keys.
template <Lazy L = lazily>
Table parse_table(std::string_view text, std::string_view file, Keys keys) {
  return TableParser<L>(text, file, keys).parse();
}

}  // namespace batchol::detail
