// A pin: text that narrows the choices which selection may take.
#pragma once

#include <string_view>

#include <batchol/base/text.hpp>
#include <batchol/select/families.hpp>

namespace batchol::detail {

/// The family of a spelling: `lpanel` of `lpanel:panel=8`.
constexpr std::string_view family_of(std::string_view spelling) { return spelling.substr(0, spelling.find(':')); }

/// `auto`, `native`, a family, or a spelling. Letter case and blanks around the parts are ignored, and the fields'
/// names may be left out.
class Pin {
 public:
  /// `origin` is where the text came from, for messages.
  constexpr Pin(std::string_view text, std::string_view origin) : text_(trim(text)), origin_(origin) {}

  [[nodiscard]] constexpr std::string_view text() const { return text_; }
  [[nodiscard]] constexpr std::string_view origin() const { return origin_; }

  [[nodiscard]] constexpr bool admits_all() const { return text_.empty() || equal_ignoring_case(text_, "auto"); }
  [[nodiscard]] constexpr bool is_native() const { return equal_ignoring_case(text_, "native"); }

  [[nodiscard]] constexpr bool admits(std::string_view spelling) const {
    if (admits_all()) return true;
    if (is_native()) return family_of(spelling) != Vendor::name;
    if (text_.find(':') == std::string_view::npos) return equal_ignoring_case(text_, family_of(spelling));

    std::string_view rest = text_;
    if (rest.ends_with(':') || !equal_ignoring_case(take_until(rest, ":"), take_until(spelling, ":"))) return false;
    while (!rest.empty() && !spelling.empty()) {
      if (!same_field(take_until(rest, ":"), take_until(spelling, ":"))) return false;
    }
    return rest.empty() && spelling.empty();
  }

 private:
  /// Whether `given`, which is `panel=8` or `8`, is `field`.
  static constexpr bool same_field(std::string_view given, std::string_view field) {
    const std::string_view name = take_until(field, "=");
    const bool named = given.find('=') != std::string_view::npos;
    return (!named || equal_ignoring_case(take_until(given, "="), name)) && trim(given) == field;
  }

  std::string_view text_;
  std::string_view origin_;
};

}  // namespace batchol::detail
