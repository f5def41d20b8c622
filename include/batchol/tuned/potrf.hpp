// potrf's shipped tables. Each file is batchol-tune's output, unchanged.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

template <Scalar T>
std::span<const std::string_view> potrf_tables() {
  if constexpr (scalar_name<T> == "f32") {
    static const std::array tables = {std::string_view(
#include <batchol/tuned/potrf.f32.sm_90.table>
        )};
    return tables;
  } else if constexpr (scalar_name<T> == "f64") {
    static const std::array tables = {std::string_view(
#include <batchol/tuned/potrf.f64.sm_90.table>
        )};
    return tables;
  } else if constexpr (scalar_name<T> == "c32") {
    static const std::array tables = {std::string_view(
#include <batchol/tuned/potrf.c32.sm_90.table>
        )};
    return tables;
  } else {
    static const std::array tables = {std::string_view(
#include <batchol/tuned/potrf.c64.sm_90.table>
        )};
    return tables;
  }
}

}  // namespace batchol::detail
