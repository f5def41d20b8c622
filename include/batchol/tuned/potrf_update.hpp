// potrf_update's shipped tables. Each file is batchol-tune's output, unchanged.
#pragma once

#include <array>

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

template <Scalar T>
inline constexpr std::array potrf_update_tables = {for_scalar<T>(
#include <batchol/tuned/potrf_update.f32.sm_90.table>
    ,
#include <batchol/tuned/potrf_update.f64.sm_90.table>
    ,
#include <batchol/tuned/potrf_update.c32.sm_90.table>
    ,
#include <batchol/tuned/potrf_update.c64.sm_90.table>
    )};

}  // namespace batchol::detail
