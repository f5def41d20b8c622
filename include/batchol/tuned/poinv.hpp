// poinv's shipped tables. Each file is batchol-tune's output, unchanged.
#pragma once

#include <array>

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

template <Scalar T>
inline constexpr std::array poinv_tables = {for_scalar<T>(
#include <batchol/tuned/poinv.f32.sm_90.table>
    ,
#include <batchol/tuned/poinv.f64.sm_90.table>
    ,
#include <batchol/tuned/poinv.c32.sm_90.table>
    ,
#include <batchol/tuned/poinv.c64.sm_90.table>
    )};

}  // namespace batchol::detail
