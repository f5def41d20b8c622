// Shapes as users write them: `n=60,batch=100000`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <batchol/select/keys.hpp>

namespace batchol::tools {

/// The cells of one shape. Every log key must be given; an exact key that is left out takes each of its usual values.
inline std::vector<detail::Cell> parse_shape(std::string_view shape, detail::Keys keys) {
  const auto fail = [&](const std::string& cause) {
    throw std::invalid_argument(detail::concat("the shape \"", shape, "\" ", cause, "; its keys are ", describe(keys)));
  };
  std::map<std::string, std::string> given;
  for (std::string_view rest = shape; !rest.empty();) {
    std::string_view value = detail::take_until(rest, ",");
    const std::string name = detail::lowercase(detail::take_until(value, "="));
    if (std::ranges::count(keys, name, &detail::Key::name) == 0) fail("has the unknown key \"" + name + "\"");
    if (!given.emplace(name, detail::lowercase(detail::trim(value))).second) fail("gives " + name + " twice");
  }

  std::vector<detail::Cell> cells(1);
  for (std::size_t k = 0; k < keys.size(); ++k) {
    const std::string name(keys[k].name);
    std::vector<std::int64_t> values;
    for (std::int64_t word = 0; word < std::ssize(keys[k].words); ++word) {
      if (given.contains(name) ? given[name] == keys[k].words[word] : word < keys[k].usual_words())
        values.push_back(word);
    }
    const std::int64_t number = detail::parse_number<std::int64_t>(given[name]).value_or(0);
    if (!keys[k].exact() && number > 0) values.push_back(number);
    if (values.empty())
      fail(given[name].empty() ? "has no value for " + name : "has a bad " + name + ", " + given[name]);

    std::vector<detail::Cell> longer;
    for (detail::Cell cell : cells) {
      for (const std::int64_t value : values) {
        cell[k] = value;
        longer.push_back(cell);
      }
    }
    cells = longer;
  }
  return cells;
}

}  // namespace batchol::tools
