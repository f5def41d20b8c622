// least_squares's shipped tables. Each file is batchol-tune's output, unchanged.
#pragma once

#include <array>

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

template <Scalar T>
inline constexpr std::array least_squares_tables = {for_scalar<T>(
#include <batchol/tuned/least_squares.f32.sm_90.table>
    ,
#include <batchol/tuned/least_squares.f64.sm_90.table>
    ,
#include <batchol/tuned/least_squares.c32.sm_90.table>
    ,
#include <batchol/tuned/least_squares.c64.sm_90.table>
    )};

}  // namespace batchol::detail
