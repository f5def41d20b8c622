// Reads the text of a tuning table, in either format. docs/tuning.md describes them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <batchol/base/lazy.hpp>
#include <batchol/base/text.hpp>
#include <batchol/core/error.hpp>
#include <batchol/select/keys.hpp>
#include <batchol/select/table.hpp>
#include <batchol/select/table_scanner.hpp>

namespace batchol::detail {

inline constexpr int table_format = 2;
inline constexpr std::size_t max_table_bytes = std::size_t{16} << 20;

template <Lazy = lazily>
class TableParser {
 public:
  TableParser(std::string_view text, std::string_view file, Keys keys) : in_(text, file), keys_(keys) {}

  Table parse() && {
    read_header();
    while (next_line("a row, or \"end\""), !in_.take("end")) {
      if (format_ > 1 && in_.take("gpu")) {
        read_provenance();
        continue;
      }
      if (table_.provenances.empty()) in_.expected("\"gpu <value>\"", in_.rest_of_line());
      const Cell cell = read_cell();
      count_ = 0;
      format_ == 1 ? read_pairs() : read_columns();
      add_row(cell);
    }
    if (in_.next_line()) in_.fail("\"", TableScanner::excerpt(in_.rest_of_line()), "\" follows \"end\"");
    sort_rows();
    return std::move(table_);
  }

 private:
  static constexpr std::size_t most_choices = 256;

  void next_line(const char* wanted) {
    if (!in_.next_line()) in_.fail("the table is cut short; expected ", wanted);
  }

  /// Goes to the value of the next line, which must be `name value`.
  TableScanner& field(std::string_view name) {
    next_line(concat("\"", name, "\"").c_str());
    if (!in_.take(name) || in_.at_line_end()) in_.expected(concat("\"", name, " <value>\""), in_.rest_of_line());
    return in_;
  }

  std::string lowercase_field(std::string_view name) { return lowercase(field(name).rest_of_line()); }

  void read_header() {
    format_ = field("format").template positive<int>("format");
    if (format_ > table_format)
      in_.fail("format ", format_, " is newer than this batchol, which reads up to ", table_format);
    table_.operation = lowercase_field("operation");
    table_.scalar = lowercase_field("scalar");
    const std::string arch = lowercase_field("arch");
    table_.arch = parse_arch(arch);
    if (table_.arch == 0) in_.expected("an arch such as sm_90", arch);
    if (format_ == 1) {
      field("gpu");
      read_provenance();
    }
    if (const std::string keys = lowercase_field("keys"); keys != describe(keys_)) in_.expected(describe(keys_), keys);
    if (format_ == 1) return;
    next_line("\"choices\"");
    if (!in_.take("choices")) in_.expected("\"choices\"", in_.rest_of_line());
    while (!in_.at_line_end()) {
      const std::size_t known = table_.choices.size();
      if (const std::size_t choice = read_choice(); choice < known) in_.fail(name_of(choice), " stands twice");
      if (known == most_choices) in_.fail("there are more than ", most_choices, " choices");
    }
  }

  /// From the GPU's name on.
  void read_provenance() {
    Provenance& provenance = table_.provenances.emplace_back();
    provenance.gpu = in_.rest_of_line();
    if (provenance.gpu.empty()) in_.expected("the GPU's name", "");
    provenance.shared_bytes = field("shared_bytes").template positive<std::size_t>("shared_bytes");
    provenance.toolkit = field("toolkit").rest_of_line();
    provenance.sources = lowercase_field("sources");
  }

  Cell read_cell() {
    Cell cell{};
    std::int64_t* value = cell.data();
    for (const Key& key : keys_) {
      if (!key.exact()) *value = in_.positive<std::int64_t>(key.name);
      while (key.exact() && !in_.take(key.words[*value])) {
        if (++*value == std::ssize(key.words)) in_.expected(concat(key.name, ", such as ", key.words[0]), in_.word());
      }
      ++value;
    }
    return cell;
  }

  /// Its index among the table's choices, which it joins if it is new.
  std::size_t read_choice() {
    const std::string choice = lowercase(in_.word());
    const auto known = std::find(table_.choices.begin(), table_.choices.end(), choice);
    if (known != table_.choices.end()) return known - table_.choices.begin();
    const bool spelled = !choice.empty() && choice[0] >= 'a' && choice[0] <= 'z' &&
                         choice.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_:=-") == std::string::npos;
    if (!spelled) in_.expected("a choice", choice);
    table_.choices.push_back(choice);
    return table_.choices.size() - 1;
  }

  [[nodiscard]] std::string_view name_of(std::size_t choice) const {
    return TableScanner::excerpt(table_.choices[choice]);
  }

  [[noreturn]] void expected_time(std::size_t choice) {
    in_.expected(concat("a positive number for the time of ", name_of(choice)), in_.word());
  }

  /// Format 1: choices and their times, best first.
  void read_pairs() {
    do {
      const std::size_t choice = read_choice();
      for (std::size_t e = 0; e < count_; ++e) {
        if (row_[e].choice == choice) in_.fail(name_of(choice), " stands twice in the row");
      }
      if (count_ == most_choices) in_.fail("the row has more than ", most_choices, " choices");
      const auto time = in_.positive_or_zero<double>();
      if (time == 0) expected_time(choice);
      row_[count_++] = {choice, time};
    } while (!in_.at_line_end());
  }

  /// Format 2: a time or a dash for each choice, and perhaps the choices that come first whatever their times.
  void read_columns() {
    for (std::size_t choice = 0, choices = table_.choices.size(); choice < choices; ++choice) {
      const auto time = in_.positive_or_zero<double>();
      if (time > 0) row_[count_++] = {choice, time};
      if (time == 0 && !in_.take("-")) expected_time(choice);
    }
    if (count_ == 0) in_.fail("the row has no time");
    Table::Entry* unranked = row_;
    for (const bool prefers = in_.take("prefer"); prefers && !in_.at_line_end(); ++unranked) {
      const std::size_t choice = read_choice();
      Table::Entry* const entry = std::find_if(unranked, row_ + count_, [&](auto e) { return e.choice == choice; });
      if (entry == row_ + count_) in_.fail(name_of(choice), " is preferred twice, or has no time in the row");
      std::rotate(unranked, entry, entry + 1);
    }
    rank(unranked, row_ + count_);
  }

  /// Rows of one cell keep the order of their lines.
  static bool precedes(const Table::Row& row, const Table::Row& later) {
    const std::int64_t* const one = row.cell.data();
    const std::int64_t* const other = later.cell.data();
    std::size_t k = 0;
    while (k < max_keys && one[k] == other[k]) ++k;
    return k < max_keys ? one[k] < other[k] : row.line < later.line;
  }

  void add_row(const Cell& cell) {
    table_.rows.push_back({cell, table_.provenances.size() - 1, table_.entries.size(), count_, in_.line()});
    table_.entries.insert(table_.entries.end(), row_, row_ + count_);
  }

  void sort_rows() {
    Table::Row* const first = table_.rows.data();
    Table::Row* const last = first + table_.rows.size();
    if (!std::is_sorted(first, last, precedes)) std::sort(first, last, precedes);
    for (const Table::Row* row = first; last - row > 1; ++row) {
      if (row->cell == row[1].cell) in_.fail_at(row[1].line, "a second row for ", describe(keys_, row->cell));
    }
  }

  TableScanner in_;
  Keys keys_;
  int format_ = 0;
  Table table_;
  /// The entries of the row that is being read.
  Table::Entry row_[most_choices] = {};
  std::size_t count_ = 0;
};

/// Throws `std::invalid_argument`, naming `file` and the line, if the text is not a table with these keys.
template <Lazy L = lazily>
Table parse_table(std::string_view text, std::string_view file, Keys keys) {
  if (text.size() > max_table_bytes) reject("table", file, " is larger than the limit of ", max_table_bytes, " bytes");
  return TableParser<L>(text, file, keys).parse();
}

}  // namespace batchol::detail
