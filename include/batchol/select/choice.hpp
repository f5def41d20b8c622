// What makes a type a kernel choice, and the spelling that follows from it.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>

#include <batchol/core/launch_config.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {

template <auto>
struct Constant {};

template <class Choice>
concept HasName = requires { typename Constant<std::string_view(Choice::name).size()>; };

template <class Choice>
concept HasFields = requires { typename Constant<std::span<const std::string_view>(Choice::fields).size()>; };

template <class Choice>
concept HasValues = requires { typename Constant<std::span<const int>(Choice::values).size()>; };

}  // namespace detail

/// A type that names a kernel, through three `static constexpr` members: `name` is a `std::string_view`, `fields` an
/// array of them, and `values` an array of as many `int`s.
template <class Choice>
concept KernelChoice = detail::HasName<Choice> && detail::HasFields<Choice> && detail::HasValues<Choice> &&
                       std::size(Choice::fields) == std::size(Choice::values);

/// A base for a choice that has no fields, and so needs only a `name`.
struct NoFields {
  static constexpr std::array<std::string_view, 0> fields = {};
  static constexpr std::array<int, 0> values = {};
};

/// The default policy: a pin, or else a measured table, chooses among all candidates.
struct Automatic {};

/// Choices, in tie-break order.
template <KernelChoice... Choices>
struct ChoiceList {
  static constexpr std::size_t size = sizeof...(Choices);
};

template <KernelChoice... First, KernelChoice... Second>
constexpr ChoiceList<First..., Second...> operator+(ChoiceList<First...> /*first*/, ChoiceList<Second...> /*second*/) {
  return {};
}

namespace detail {

/// Text that is put together at compile time, with a null at its end.
///
/// The members are public because nvcc may fold a pointer to the text into `chars` in the code that it hands to the
/// host compiler, wherever that pointer is used.
struct StaticText {
  char chars[128] = {};
  std::size_t size = 0;

  constexpr StaticText& operator<<(std::string_view text) {
    for (const char c : text) chars[size++] = c;
    chars[size] = '\0';
    return *this;
  }

  constexpr StaticText& operator<<(long long number) {
    if (number < 0) return *this << "-" << -number;
    if (number > 9) *this << number / 10;
    return *this << std::string_view("0123456789").substr(number % 10, 1);
  }

  [[nodiscard]] constexpr std::string_view view() const { return {chars, size}; }
  [[nodiscard]] constexpr const char* c_str() const { return chars; }
};

template <KernelChoice Choice>
inline constexpr StaticText spelling_text = [] {
  StaticText text;
  text << Choice::name;
  const std::span<const int> values = Choice::values;
  auto value = values.begin();
  for (const std::string_view field : Choice::fields) text << ":" << field << "=" << *value++;
  return text;
}();

template <class Op, KernelChoice Choice>
inline constexpr StaticText label_text = StaticText() << "batchol::" << Op::name << "/" << spelling_text<Choice>.view();

}  // namespace detail

/// A choice's one spelling, in tables, pins, traces and profiles: `tiny`, `tiled:warps=4:panel=64`.
template <KernelChoice Choice>
inline constexpr std::string_view spelling = detail::spelling_text<Choice>.view();

/// The label of a choice's launches: `batchol::potrf/lpanel:panel=8`.
template <class Op, KernelChoice Choice>
inline constexpr Label label = detail::label_text<Op, Choice>.c_str();

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
