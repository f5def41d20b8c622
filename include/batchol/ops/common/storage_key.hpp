// The table key that tells interleaved batches from the rest.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <batchol/core/batch.hpp>
#include <batchol/select/keys.hpp>

namespace batchol::detail {

inline constexpr std::array<std::string_view, 2> storage_words = {"plain", "interleaved"};
inline constexpr Key storage_key = {.name = "storage", .words = storage_words, .usual = 1};

template <Element T>
constexpr std::int64_t storage_of(const Batch<T>& batch) {
  return batch.step() == 1 ? 0 : 1;
}

}  // namespace batchol::detail
