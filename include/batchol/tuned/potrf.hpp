#pragma once
#include <span>
#include <string_view>

#include <batchol/core/scalar.hpp>
namespace batchol::detail {
template <Scalar T>
std::span<const std::string_view> potrf_tables() {
  return {};
}
}  // namespace batchol::detail
