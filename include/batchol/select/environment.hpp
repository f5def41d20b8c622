// The environment variables that steer selection.
#pragma once

#include <cstdlib>
#include <string_view>

#include <batchol/base/text.hpp>
#include <batchol/select/choice.hpp>

namespace batchol::detail {

/// Empty if the variable is not set.
inline std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// A switch is on unless it is unset, empty, `0`, `off`, `no` or `false`.
inline bool switched_on(const char* name) {
  const std::string_view value = trim(environment(name));
  const auto is = [value](std::string_view word) { return equal_ignoring_case(value, word); };
  return !(value.empty() || is("0") || is("off") || is("no") || is("false"));
}

/// `BATCHOL_POTRF_CHOICE`
template <const std::string_view& Operation>
inline constexpr StaticText pin_variable = [] {
  StaticText text;
  text << "BATCHOL_";
  for (const char c : Operation) {
    const char upper = to_upper(c);
    text << std::string_view(&upper, 1);
  }
  return text << "_CHOICE";
}();

}  // namespace batchol::detail
