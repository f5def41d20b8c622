// A program's command line.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <initializer_list>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <batchol/base/text.hpp>

namespace batchol::tools {

using detail::concat;

/// Options, as `--name value` or `--name=value`, and plain words.
class Arguments {
 public:
  /// Throws `std::invalid_argument` on an option that is not among `names`, is repeated, or has no value.
  Arguments(std::span<const std::string_view> words, std::initializer_list<std::string_view> names) {
    for (auto word = words.begin(); word != words.end(); ++word) {
      if (!word->starts_with('-')) {
        plain_.emplace_back(*word);
        continue;
      }
      std::string_view value = *word;
      const std::string name(detail::take_until(value, "="));
      if (std::ranges::count(names, name) == 0)
        throw std::invalid_argument(concat("unknown option ", name, "; see --help"));
      if (word->find('=') == std::string_view::npos && word + 1 != words.end()) value = *++word;
      if (value.empty() || value.starts_with("--")) throw std::invalid_argument(concat(name, " needs a value"));
      if (!options_.emplace(name, value).second) throw std::invalid_argument(concat(name, " is given twice"));
    }
  }

  /// The words that are not options, of which there may be `most`.
  [[nodiscard]] const std::vector<std::string>& plain(std::size_t most) const {
    if (plain_.size() > most) throw std::invalid_argument(concat("unexpected argument ", plain_[most], "; see --help"));
    return plain_;
  }

  [[nodiscard]] bool has(const std::string& name) const { return options_.contains(name); }

  [[nodiscard]] std::string text(const std::string& name, std::string_view otherwise = {}) const {
    return has(name) ? options_.at(name) : std::string(otherwise);
  }

  /// A comma-separated list.
  [[nodiscard]] std::vector<std::string> list(const std::string& name, std::string_view otherwise = {}) const {
    const std::string whole = text(name, otherwise);
    std::vector<std::string> entries;
    for (std::string_view rest = whole; !rest.empty();)
      entries.push_back(detail::lowercase(detail::take_until(rest, ",")));
    return entries;
  }

  /// A comma-separated list of positive integers.
  [[nodiscard]] std::vector<std::int64_t> numbers(const std::string& name,
                                                  std::span<const std::int64_t> otherwise = {}) const {
    if (!has(name)) return {otherwise.begin(), otherwise.end()};
    std::vector<std::int64_t> values;
    for (const std::string& entry : list(name)) {
      values.push_back(detail::parse_number<std::int64_t>(entry).value_or(0));
      if (values.back() <= 0)
        throw std::invalid_argument(concat(name, " has \"", entry, "\"; expected a positive integer"));
    }
    return values;
  }

  [[nodiscard]] std::int64_t number(const std::string& name, std::int64_t otherwise) const {
    const auto values = numbers(name, {&otherwise, 1});
    if (values.size() != 1) throw std::invalid_argument(concat(name, " is ", text(name), "; expected one number"));
    return values[0];
  }

 private:
  std::map<std::string, std::string> options_;
  std::vector<std::string> plain_;
};

/// Runs a program's `body` on its arguments. It answers `--help`, and turns an exception into a message and status 1.
template <std::invocable<std::span<const std::string_view>> Body>
int run_program(int argc, char** argv, const char* usage, Body body) noexcept {
  try {
    const std::vector<std::string_view> words(argv + 1, argv + argc);
    if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") == 0) return body(words);
    std::fputs(usage, stdout);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}

}  // namespace batchol::tools
