// The keys by which an operation's tables are looked up.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <batchol/base/text.hpp>

namespace batchol::detail {

/// What a key measures, for those who must know: the steps of a composed call, and the tuner.
enum class Role { other, order, count };

/// An exact key has `words`, and its value indexes them. A log key has none: it is a positive number, and a row's
/// distance is the sum of `weight * |log2(row / value)|`. An operation lists its exact keys first, and has a log key.
struct Key {
  std::string_view name;
  std::span<const std::string_view> words = {};
  int weight = 1;
  /// How many of the words name the usual forms of a problem, which a shape means unless it says. 0 means all.
  int usual = 0;
  Role role = Role::other;

  [[nodiscard]] constexpr bool exact() const { return !words.empty(); }
  [[nodiscard]] constexpr std::int64_t usual_words() const { return usual > 0 ? usual : std::ssize(words); }
};

using Keys = std::span<const Key>;

inline constexpr std::size_t max_keys = 6;

/// A value for each key, then zeros.
using Cell = std::array<std::int64_t, max_keys>;

/// The key for a batch's count, which every operation on matrices has.
inline constexpr Key batch_key = {.name = "batch", .role = Role::count};

constexpr Key order_key(int weight) { return {.name = "n", .weight = weight, .role = Role::order}; }

/// The place of the key that has that role, or the number of keys if none has.
constexpr std::size_t index_of(Keys keys, Role role) {
  std::size_t k = 0;
  while (k < keys.size() && keys[k].role != role) ++k;
  return k;
}

/// `uplo:exact n:log:3 batch:log`
inline std::string describe(Keys keys) {
  std::string text;
  for (const Key& key : keys) {
    text += concat(text.empty() ? "" : " ", key.name, key.exact() ? ":exact" : ":log");
    if (key.weight != 1) text += concat(":", key.weight);
  }
  return text;
}

inline std::string value_text(const Key& key, std::int64_t value) {
  return key.exact() ? std::string(key.words[value]) : concat(value);
}

/// `uplo = lower, n = 48, batch = 100`
inline std::string describe(Keys keys, const Cell& cell) {
  std::string text;
  for (std::size_t k = 0; k < keys.size(); ++k) {
    append_listed(text, concat(keys[k].name, " = ", value_text(keys[k], cell[k])));
  }
  return text;
}

}  // namespace batchol::detail
