#include "quickstart/matrix_market.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <utility>

#include <batchol/base/text.hpp>

namespace batchol::tools {
namespace {

using detail::concat;
using Value = std::complex<double>;

/// The words of a file, line by line.
class Lines {
 public:
  Lines(std::istream& input, std::string name) : input_(*input.rdbuf()), name_(std::move(name)) {}

  template <class... Pieces>
  [[noreturn]] void fail(const Pieces&... pieces) const {
    throw std::invalid_argument(concat(name_, ":", std::max<std::int64_t>(number_, 1), ": ", pieces...));
  }

  /// Moves to the next line that is not blank, and that is no comment unless `comments` are wanted.
  bool next(bool comments = false) {
    while (read_line()) {
      rest_ = detail::trim(number_ == 1 ? detail::without_byte_order_mark(line_) : line_);
      if (!rest_.empty() && (comments || !rest_.starts_with('%'))) return true;
    }
    return false;
  }

  std::string word(std::string_view what) {
    if (rest_.empty()) fail("the line is cut short; expected ", what);
    return detail::lowercase(detail::take_word(rest_));
  }

  std::string one_of(std::initializer_list<std::string_view> words, std::string_view what) {
    std::string found = word(what);
    if (std::ranges::count(words, found) == 0) expected(what, found);
    return found;
  }

  std::int64_t integer(std::string_view what, std::int64_t least, std::int64_t most) {
    const std::string found = word(what);
    const auto value = detail::parse_number<std::int64_t>(without_plus(found));
    if (!value || *value < least || *value > most) expected(concat(what, " from ", least, " to ", most), found);
    return *value;
  }

  /// Fortran writes `1.5D+03`, and for three-digit exponents `1.5+103`.
  double real() {
    const std::string found = word("a value");
    std::string text(without_plus(found));
    std::ranges::replace(text, 'd', 'e');
    const auto sign = text.find_first_of("+-", 1);
    if (sign != std::string::npos && sign + 4 == text.size() && text[sign - 1] != 'e') text.insert(sign, "e");
    // Unlike `from_chars`, this rounds what is too small to 0. The program keeps the C locale.
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    const bool decimal = text.find_first_not_of("0123456789.e+-") == std::string::npos && !text.starts_with('+');
    if (!decimal || end == text.c_str() || *end != '\0' || !std::isfinite(value)) expected("a finite number", found);
    return value;
  }

  void end_of_line() {
    if (!rest_.empty()) expected("the end of the line", rest_);
  }

 private:
  static constexpr std::size_t longest_line = 1 << 20;

  static std::string_view without_plus(std::string_view text) {
    return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
  }

  [[noreturn]] void expected(std::string_view what, std::string_view found) const {
    std::string shown(found.substr(0, 40));
    std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
    fail("expected ", what, ", found \"", shown, "\"");
  }

  bool read_line() {
    constexpr auto end = std::streambuf::traits_type::eof();
    if (input_.sgetc() == end) return false;
    ++number_;
    line_.clear();
    int c = input_.sbumpc();
    for (; c != end && c != '\n' && c != '\r'; c = input_.sbumpc()) {
      if (c == 0) fail("expected plain text, found a null byte; unpack the file, or save it as UTF-8");
      if (line_.size() == longest_line) fail("the line is longer than ", longest_line, " characters");
      line_ += static_cast<char>(c);
    }
    if (c == '\r' && input_.sgetc() == '\n') input_.sbumpc();
    return true;
  }

  std::streambuf& input_;
  std::string name_;
  std::string line_;
  std::string_view rest_;
  std::int64_t number_ = 0;
};

struct Header {
  bool coordinates = false;
  bool is_complex = false;
  std::string symmetry;
  std::int64_t n = 0;
  std::int64_t entries = 0;
};

Header read_header(Lines& lines) {
  if (!lines.next(true)) lines.fail("the file is empty; expected \"%%MatrixMarket\"");
  lines.one_of({"%%matrixmarket", "%matrixmarket"}, "\"%%MatrixMarket\"");
  lines.one_of({"matrix"}, "\"matrix\"");
  Header header;
  header.coordinates = lines.one_of({"coordinate", "array"}, "coordinate or array") == "coordinate";
  header.is_complex = lines.one_of({"real", "double", "integer", "complex"}, "real, integer or complex") == "complex";
  header.symmetry = lines.one_of({"general", "symmetric", "hermitian"}, "general, symmetric or hermitian");
  lines.end_of_line();

  if (!lines.next()) lines.fail("the file is truncated; expected the matrix's size");
  const std::int64_t n = header.n = lines.integer("a number of rows", 0, largest_file_order);
  const std::int64_t cols = lines.integer("a number of columns", 0, largest_file_order);
  if (cols != n) lines.fail("the matrix is ", n, " x ", cols, "; expected a square one");
  const std::int64_t whole = header.symmetry == "general" ? n * n : n * (n + 1) / 2;
  header.entries =
      header.coordinates ? lines.integer("a number of entries", 0, n > 0 ? std::int64_t{1} << 40 : 0) : whole;
  lines.end_of_line();
  return header;
}

std::string to_text(Value value) {
  return value.imag() == 0 ? concat(value.real())
                           : concat(value.real(), value.imag() < 0 ? "" : "+", value.imag(), "i");
}

/// The two halves of a product such as B B^H may differ by a few roundoffs, so that much is allowed.
void check_hermitian(const HermitianMatrix& matrix, const std::string& name) {
  const auto at = [&](std::int64_t row, std::int64_t col) { return matrix.elements[row + col * matrix.n]; };
  for (std::int64_t col = 0; col < matrix.n; ++col) {
    for (std::int64_t row = col; row < matrix.n; ++row) {
      const double scale = std::sqrt(std::abs(at(row, row))) * std::sqrt(std::abs(at(col, col)));
      if (std::abs(at(row, col) - std::conj(at(col, row))) <= 1e-14 * scale) continue;
      const std::string mirror = concat(" but (", col + 1, ", ", row + 1, ") is ", to_text(at(col, row)));
      throw std::invalid_argument(concat(name, ": the matrix is not ", matrix.is_complex ? "Hermitian" : "symmetric",
                                         ": entry (", row + 1, ", ", col + 1, ") is ", to_text(at(row, col)),
                                         row == col ? ", which is not real" : mirror));
    }
  }
}

}  // namespace

HermitianMatrix read_matrix_market(std::istream& input, const std::string& name) {
  Lines lines(input, name);
  const Header header = read_header(lines);
  const std::int64_t n = header.n;
  const bool mirrored = header.symmetry != "general";
  HermitianMatrix matrix{n, header.is_complex, std::vector<Value>(n * n)};
  std::vector<bool> listed(n * n);

  std::int64_t row = 0;
  std::int64_t col = 0;
  for (std::int64_t entry = 0; entry < header.entries; ++entry) {
    if (!lines.next()) lines.fail("the file is truncated: it has ", entry, " of its ", header.entries, " entries");
    if (header.coordinates) {
      row = lines.integer("a row", 1, n) - 1;
      col = lines.integer("a column", 1, n) - 1;
    } else if (entry > 0 && ++row == n) {
      ++col;
      row = mirrored ? col : 0;
    }
    const double real = lines.real();
    const Value value(real, header.is_complex ? lines.real() : 0);
    lines.end_of_line();

    if (mirrored && row != col && listed[col + row * n]) {
      lines.fail("entry (", row + 1, ", ", col + 1, ") and its mirror image are both listed; expected only one in a ",
                 header.symmetry, " file, or \"general\" in the header");
    }
    listed[row + col * n] = true;

    // Repeated entries add up, as the contributions of finite elements do.
    Value& sum = matrix.elements[row + col * n] += value;
    if (!std::isfinite(sum.real()) || !std::isfinite(sum.imag()))
      lines.fail("the sum of entry (", row + 1, ", ", col + 1, ") overflows");
    if (mirrored && row != col) matrix.elements[col + row * n] = header.symmetry == "hermitian" ? std::conj(sum) : sum;
  }
  if (lines.next()) lines.fail("the file has more than the ", header.entries, " entries that it announces");
  check_hermitian(matrix, name);
  return matrix;
}

HermitianMatrix read_matrix_market_file(const std::string& path) {
  if (std::filesystem::is_directory(path)) throw std::invalid_argument(path + " is a folder; expected a file");
  std::ifstream input(path, std::ios::binary);
  if (!input) throw std::system_error(errno, std::generic_category(), "cannot open " + path);
  return read_matrix_market(input, path);
}

}  // namespace batchol::tools
