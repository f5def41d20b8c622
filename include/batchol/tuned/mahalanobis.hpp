// mahalanobis's shipped tables. Each file is batchol-tune's output, unchanged.
#pragma once

#include <array>

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

template <Scalar T>
inline constexpr std::array mahalanobis_tables = {for_scalar<T>(
#include <batchol/tuned/mahalanobis.f32.sm_90.table>
    ,
#include <batchol/tuned/mahalanobis.f64.sm_90.table>
    ,
#include <batchol/tuned/mahalanobis.c32.sm_90.table>
    ,
#include <batchol/tuned/mahalanobis.c64.sm_90.table>
    )};

}  // namespace batchol::detail
