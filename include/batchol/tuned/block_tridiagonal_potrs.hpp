// block_tridiagonal_potrs's shipped tables. Each file is batchol-tune's output, unchanged.
#pragma once

#include <array>

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

template <Scalar T>
inline constexpr std::array block_tridiagonal_potrs_tables = {for_scalar<T>(
#include <batchol/tuned/block_tridiagonal_potrs.f32.sm_90.table>
    ,
#include <batchol/tuned/block_tridiagonal_potrs.f64.sm_90.table>
    ,
#include <batchol/tuned/block_tridiagonal_potrs.c32.sm_90.table>
    ,
#include <batchol/tuned/block_tridiagonal_potrs.c64.sm_90.table>
    )};

}  // namespace batchol::detail
