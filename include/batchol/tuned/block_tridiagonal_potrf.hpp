// block_tridiagonal_potrf's shipped tables. Each file is batchol-tune's output, unchanged.
#pragma once

#include <array>

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

template <Scalar T>
inline constexpr std::array block_tridiagonal_potrf_tables = {for_scalar<T>(
#include <batchol/tuned/block_tridiagonal_potrf.f32.sm_90.table>
    ,
#include <batchol/tuned/block_tridiagonal_potrf.f64.sm_90.table>
    ,
#include <batchol/tuned/block_tridiagonal_potrf.c32.sm_90.table>
    ,
#include <batchol/tuned/block_tridiagonal_potrf.c64.sm_90.table>
    )};

}  // namespace batchol::detail
