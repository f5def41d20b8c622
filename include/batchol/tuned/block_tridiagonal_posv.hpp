// block_tridiagonal_posv's shipped tables. None has been measured, so its last resort is the choice.
#pragma once

#include <array>

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

template <Scalar T>
inline constexpr std::array<const char*, 0> block_tridiagonal_posv_tables = {};

}  // namespace batchol::detail
