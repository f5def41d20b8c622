// potrf's shipped tables. Each file is batchol-tune's output, unchanged.
#pragma once

#include <array>

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

template <Scalar T>
inline constexpr std::array potrf_tables = {for_scalar<T>(
#include <batchol/tuned/potrf.f32.sm_90.table>
    ,
#include <batchol/tuned/potrf.f64.sm_90.table>
    ,
#include <batchol/tuned/potrf.c32.sm_90.table>
    ,
#include <batchol/tuned/potrf.c64.sm_90.table>
    )};

}  // namespace batchol::detail
